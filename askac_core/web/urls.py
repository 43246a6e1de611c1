"""Addresses inside the workbench."""


def session_url(session: str, step: int | None = None) -> str:
    """A session on the Live page; with `step`, that moment of it."""
    return f"/?session={session}" + ("" if step is None else f"&step={step}")


def sweep_url(sweep: str) -> str:
    return f"/explore?sweep={sweep}"


def compare_url(sessions: list[str], episode: int | None = None) -> str:
    return f"/compare?sessions={','.join(sessions)}" + (f"&episode={episode}" if episode else "")
