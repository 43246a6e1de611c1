"""Where things are, in a checkout and in an installed copy."""

from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries pages/ and assets/ inside the package; a checkout has them beside it.
_INSTALLED = (_PACKAGE / "pages").is_dir()
_ROOT = _PACKAGE if _INSTALLED else _PACKAGE.parent

PAGES = _ROOT / "pages"
ASSETS = _ROOT / "assets"
SESSIONS = user_data_path("askac", appauthor=False) if _INSTALLED else _ROOT / "sessions"
