"""Addresses inside the workbench. They are relative to the page's base, which a proxy may move."""

from urllib.parse import urlencode


def page_url(page: str = "", **query: object) -> str:
    """A page by its name; the Live page has none. Values of None are left out."""
    given = urlencode({name: value for name, value in query.items() if value is not None}, safe=",")
    return f"./{page}" + (given and f"?{given}")


def session_url(session: str, step: int | None = None, mark: str | None = None) -> str:
    """A session on the Live page; with `step`, that moment of it. `mark` is a bookmark's key."""
    return page_url(session=session, step=step, mark=mark)


def sweep_url(sweep: str) -> str:
    return page_url("explore", sweep=sweep)


def compare_url(sessions: list[str], episode: int | None = None) -> str:
    return page_url("compare", sessions=",".join(sessions), episode=episode)
