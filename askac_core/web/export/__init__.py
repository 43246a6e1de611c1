"""The export dialog.

A page puts `export_dialog()` in its layout, opens it with a button that has `**opens(DIALOG)`, and
on the same click says what to export, in the data of the store SUBJECT:

    {"sessions": [id, ...], "figure": "graph", "options": {"coupling": 12}}
    {"sweep": id, "chosen": the values of Explore's controls}

"figure" and "options" are optional, and fill in the form. Add a click count, so that the data
differs each time: sessions are exported as they stand when it changes.
"""

from askac_core.web.export import callbacks  # noqa: F401
from askac_core.web.export.layout import DIALOG, SUBJECT, export_dialog

__all__ = ["DIALOG", "SUBJECT", "export_dialog"]
