"""Filling in the form, previewing and downloading."""

import base64
import io
import zipfile
from pathlib import Path
from typing import Any

from dash import (
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)

from askac_core.errors import InputError
from askac_core.experiments.export.options import KINDS, PICTURES
from askac_core.experiments.export.views import FigureView
from askac_core.figures.captions import assignment
from askac_core.record.snapshot import option_name
from askac_core.web.components import message
from askac_core.web.export import subjects
from askac_core.web.export.layout import OPTIONS, SUBJECT

_FORMATS = {"tex": "LaTeX", "graphml": "GraphML", "jsonl": "JSON Lines"}
_FORMATS |= {"txt": "Text", "bib": "BibTeX"}
_PREVIEW_DPI, _PREVIEW_BYTES = 200, 4000
_UNCHOSEN = {"by": "episode", "edges": "weight", "caption": ["on"], "columns": [], "metrics": []}


def _form(dependency: Any) -> dict[str, Any]:
    controls = {
        name: dependency(f"export-{name}", "value") for name in ("figure", "format", *OPTIONS)
    }
    return {"held": dependency("export-held", "data"), **controls}


def _subject(form: dict[str, Any]) -> subjects.Subject:
    if "problem" in form["held"]:
        raise InputError(form["held"]["problem"])
    return subjects.held(form["held"]["key"])


def _view(form: dict[str, Any]) -> tuple[FigureView, Path]:
    """What the form describes, and the name of its file."""
    subject, figure = _subject(form), form["figure"]
    labels = list(filter(None, map(str.strip, (form["label"] or "").splitlines())))
    given = form | {"label": labels, "caption": bool(form["caption"])}
    fields = subject.fields(figure, form["format"]) & given.keys()
    options = {name: given[name] for name in fields if given[name] not in (None, "", [])}
    return FigureView.of(subject.source_of(figure), figure, options), subject.file(
        figure, form["format"]
    )


@callback(
    output={
        **_form(Output),
        "figures": Output("export-figure", "options"),
        "formats": Output("export-format", "options"),
        "curves": Output("export-columns", "options"),
        "measures": Output("export-metrics", "options"),
    },
    inputs={
        "asked": Input(SUBJECT, "data"),
        "form": _form(State) | {"figure": Input("export-figure", "value")},
    },
    prevent_initial_call=True,
    running=[
        (Output("export-actions", "disabled"), True, False),
        (Output("export-picture", "data-stale"), "true", ""),
    ],
)
def fill_in(asked: dict[str, Any], form: dict[str, Any]) -> dict[str, Any]:
    """Set the form to what is on screen. Another figure changes only the fields that it must."""
    is_new = f"{SUBJECT}.data" in ctx.triggered_prop_ids
    filled: dict[str, Any] = dict.fromkeys(
        [*form, "figures", "formats", "curves", "measures"], no_update
    )
    try:
        held = {"key": subjects.hold(asked)} if is_new else form["held"]
        subject = _subject({"held": held})
    except InputError as error:
        return filled | {"held": {"problem": str(error)}}
    names, figure = subject.figures, subject.first_figure if is_new else form["figure"]
    figure = figure if figure in names else names[0]
    options, formats = subject.options[figure], KINDS[figure].formats
    for name in OPTIONS:
        if is_new or any(
            other.get(name) != options.get(name) for other in subject.options.values()
        ):
            filled[name] = _as_typed(name, options.get(name))
    return filled | {
        "held": held,
        "figure": figure,
        "figures": [{"label": KINDS[name].label, "value": name} for name in names],
        "format": form["format"] if form["format"] in set(formats) & set(PICTURES) else formats[0],
        "formats": [{"label": _FORMATS.get(name, name.upper()), "value": name} for name in formats],
        "curves": subject.columns(figure),
        "measures": subject.metrics,
    }


def _as_typed(name: str, value: Any) -> Any:
    if name in _UNCHOSEN or value is None:
        return value or _UNCHOSEN.get(name, "")
    if name == "only":
        value = list(map(option_name, value))
    if isinstance(value, dict):
        value = [assignment(key, at) for key, at in value.items()]
    if isinstance(value, list):
        return ("\n" if name == "label" else ", ").join(map(str, value))
    return f"o{value}" if name == "coupling" else str(value)


clientside_callback(
    ClientsideFunction("export", "afterTyping"),
    Output("export-settled", "data"),
    *_form(Input).values(),
    prevent_initial_call=True,
)


@callback(
    Output("export-picture", "children"),
    Output("export-command", "children"),
    Output("export-file", "disabled"),
    Output("export-bundle", "disabled"),
    [Output(f"export-{name}-field", "hidden") for name in OPTIONS],
    inputs={"settled": Input("export-settled", "data"), "form": _form(State)},
    prevent_initial_call=True,
    running=[(Output("export-picture", "aria-busy"), "true", "false")],
)
def preview(settled: int, form: dict[str, Any]) -> list[Any]:
    # matplotlib is slow to import, so the server starts without it.
    from askac_core.experiments.export import output
    from askac_core.figures.printing.sheet import rendered

    hidden: list[Any] = [no_update] * len(OPTIONS)
    try:
        figure, ending = form["figure"], form["format"]
        fields = _subject(form).fields(figure, ending)
        hidden = [name not in fields for name in OPTIONS]
        view, to = _view(form)
        if ending in PICTURES:
            shown = _picture(rendered(output.sheet(view), "png", _PREVIEW_DPI), "png", figure)
        else:
            content = output.parts(view, ending)[""]
            shown = (
                _picture(content, ending, figure)
                if ending == "gif"
                else _beginning(content, ending)
            )
    except InputError as error:
        return [message(str(error)), "", True, True, *hidden]
    return [shown, output.command(view.results, view, to), False, False, *hidden]


def _picture(content: bytes, form: str, figure: str) -> Any:
    source = f"data:image/{form};base64,{base64.b64encode(content).decode()}"
    return html.Img(src=source, alt=f"Preview: {KINDS[figure].label}")


def _beginning(content: bytes, form: str) -> Any:
    more = "…" if len(content) > _PREVIEW_BYTES else ""
    text = content[:_PREVIEW_BYTES].decode("utf-8-sig", "ignore") + more
    return html.Pre(text, className=form, tabIndex="0")


@callback(
    Output("export-download", "data"),
    inputs={
        "clicks": [Input("export-file", "n_clicks"), Input("export-bundle", "n_clicks")],
        "form": _form(State),
    },
    prevent_initial_call=True,
    running=[(Output("export-command", "aria-busy"), "true", "false")],
)
def download(clicks: list[int], form: dict[str, Any]) -> Any:
    from askac_core.experiments.export import output

    try:
        view, to = _view(form)
        if ctx.triggered_id == "export-file":
            return dcc.send_bytes(output.parts(view, form["format"])[""], to.name)
        contents = output.bundle(view.results, view, to)
    except InputError as error:
        set_props("export-picture", {"children": message(str(error))})
        return no_update
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in contents.items():
            archive.writestr(f"{to.stem}/{path.as_posix()}", content)
    return dcc.send_bytes(file.getvalue(), f"{to.stem}.zip")
