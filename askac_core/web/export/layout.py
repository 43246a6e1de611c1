"""The dialog's form, preview and buttons. Their looks are in assets/export.css."""

from typing import Any

from dash import dcc, html

from askac_core.experiments.export.options import MOST_PANELS
from askac_core.web.components import aria, button, dialog, field

DIALOG, SUBJECT = "export", "export-subject"

_TEXTS = {  # a label and an example
    "episodes": ("Strip over episodes", "1, 5, 200"),
    "rhos": ("Strip over ρ", "0.05, 0.5, 1"),
    "preview": ("As Live previews it with", "ρ = 0.3, threshold = 1"),
    "coupling": ("Complex", "the latest"),
    "only": ("Skills", "the most used"),
    "smooth": ("Episodes in the moving mean", "automatic"),
    "x": ("Parameter across", "the first varied"),
    "y": ("Parameter up", "the next"),
    "where": ("Hold fixed", "agent = ASKAC, ρ = 1"),
    "seed": ("Seed", "the first"),
    "baseline": ("Differences from", "none"),
    "frames": ("Frames", "60"),
    "label": (f"Names of the runs, one a line (up to {MOST_PANELS})", "their parameters"),
}
_CHOICES: dict[str, tuple[str, Any, dict[str, str]]] = {
    "width": (
        "Width",
        dcc.RadioItems,
        {"": "Automatic", "one": "One column", "two": "Two columns"},
    ),
    "edges": (
        "Edges",
        dcc.RadioItems,
        {"weight": "All", "transition": "Moves", "distance": "Near"},
    ),
    "by": ("Across", dcc.RadioItems, {"episode": "Episode", "steps": "Total steps"}),
    "columns": ("Curves (the usual ones if none is ticked)", dcc.Checklist, {}),
    "metrics": ("Measures (the usual ones if none is ticked)", dcc.Checklist, {}),
    "caption": ("Caption", dcc.Checklist, {"on": "Name the world and parameters"}),
}
OPTIONS = (  # in the order of the form
    *("width", "episodes", "rhos", "preview", "edges", "coupling", "only", "columns", "by"),
    *("smooth", "metrics", "x", "y", "where", "seed", "baseline", "frames", "label", "caption"),
)


def export_dialog() -> Any:
    form = [
        _group("Figure", dcc.RadioItems([], id="export-figure", className="export-columns")),
        _group("Format", dcc.RadioItems([], id="export-format", inline=True)),
        *(html.Div(_control(name), id=f"export-{name}-field", hidden=True) for name in OPTIONS),
    ]
    preview = html.Div(id="export-picture", **aria(live="polite"))
    actions = [
        html.Code(id="export-command", className="grow", title="The command that makes it again"),
        button("Download figure", id="export-file", disabled=True),
        button("Download with data", "primary", id="export-bundle", disabled=True),
    ]
    return dialog(
        DIALOG,
        "Export",
        html.Div([html.Div(form, className="stack"), preview], className="export-body"),
        html.Fieldset(actions, id="export-actions", className="row"),
        html.Small(
            "With data: a zip file of the figure, its CSV, the parameters and the run itself. "
            "In its folder, this command makes the figure again.",
            className="muted",
        ),
        dcc.Store(id=SUBJECT),
        dcc.Store(id="export-held"),
        dcc.Store(id="export-settled"),  # changes once the form has, and typing has paused
        dcc.Download(id="export-download"),
    )


def _control(name: str) -> Any:
    id = f"export-{name}"
    if name in _CHOICES:
        label, kind, choices = _CHOICES[name]
        columns = "export-columns" if name in ("columns", "metrics") else ""
        return _group(label, kind(choices, id=id, inline=not columns, className=columns))
    label, example = _TEXTS[name]
    if name == "label":
        return field(label, dcc.Textarea(id=id, placeholder=example, rows=3))
    return field(label, dcc.Input(id=id, placeholder=example, debounce=False, autoComplete="off"))


def _group(label: str, control: Any) -> Any:
    return html.Fieldset([html.Legend(label, className="field-label"), control])
