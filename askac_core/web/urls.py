"""Addresses inside the workbench."""


def session_url(session: str, step: int | None = None) -> str:
    """A session on the Live page; with `step`, that moment of it."""
    return f"/?session={session}" + ("" if step is None else f"&step={step}")
