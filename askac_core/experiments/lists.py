"""Lists of values as people type them."""


def split_values(text: str) -> list[str]:
    # Beside semicolons a comma may be a decimal mark, so there it separates nothing.
    parts = text.split(";") if ";" in text else text.replace(",", " ").split()
    return [part.strip() for part in parts if part.strip()]
