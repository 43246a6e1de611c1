"""The Worlds page. The browser holds the draft and paints on it; the server reads and judges it."""

from askac_core.web.worlds import loading, report  # noqa: F401  (they register callbacks)
from askac_core.web.worlds.layout import layout

__all__ = ["layout"]
