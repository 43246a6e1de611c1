"""Filling in the form, previewing and downloading."""

import base64
import io
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from dash import Input, Output, State, callback, ctx, dcc, html, no_update, set_props

from askac_core.errors import InputError
from askac_core.experiments.drawings.request import KINDS, PICTURES, Options
from askac_core.experiments.drawings.sources import Result
from askac_core.web.components import message
from askac_core.web.export import subjects
from askac_core.web.export.layout import OPTIONS, SUBJECT

_FORMATS = {"tex": "LaTeX", "graphml": "GraphML", "jsonl": "JSON Lines"}
_PREVIEW_DPI, _PREVIEW_BYTES = 200, 4000
_WIDE = ("why", "animation")


class _Form(NamedTuple):
    results: list[Result]
    figure: str
    to: Path
    options: dict[str, Any]

    @classmethod
    def read(cls, held: dict[str, str], figure: str, form: str, *values: Any) -> "_Form":
        if "problem" in held:
            raise InputError(held["problem"])
        results = subjects.held(held["key"])
        given = dict(zip(OPTIONS, values, strict=True))
        given["label"] = list(filter(None, map(str.strip, (given["label"] or "").splitlines())))
        options = {
            name: value
            for name, value in (given | {"caption": bool(given["caption"])}).items()
            if name in subjects.options_for(results, figure, form) and value not in (None, "", [])
        }
        return cls(results, figure, Path(subjects.file_name(results, figure, form)), options)


def _form(dependency: Any) -> list[Any]:
    controls = ("figure", "format", *OPTIONS)
    return [
        dependency("export-held", "data"),
        *(dependency(f"export-{c}", "value") for c in controls),
    ]


@callback(
    Output("export-held", "data"),
    Output("export-figure", "options"),
    Output("export-figure", "value"),
    [Output(f"export-{name}", "value") for name in OPTIONS if name != "width"],
    Input(SUBJECT, "data"),
    prevent_initial_call=True,
    running=[(Output("export-preview", "data-stale"), "true", "")],
)
def take_subject(subject: dict[str, Any]) -> list[Any]:
    try:
        held = {"key": subjects.hold(subject)}
        names = subjects.figures_for(subjects.held(held["key"]))
    except InputError as error:
        held, names = {"problem": str(error)}, ["graph"]
    given = {"by": "episode", "caption": ["on"], **(subject.get("options") or {})}
    return [
        held,
        [{"label": KINDS[name].label, "value": name} for name in names],
        subject["figure"] if subject.get("figure") in names else names[0],
        *(_as_typed(name, given.get(name)) for name in OPTIONS if name != "width"),
    ]


def _as_typed(name: str, value: Any) -> Any:
    if name in ("columns", "metrics", "caption"):
        return value or []
    if isinstance(value, dict):
        value = [f"{key}={at}" for key, at in value.items()]
    if isinstance(value, list):
        return ("\n" if name == "label" else ", ").join(map(str, value))
    return "" if value is None else f"o{value}" if name == "coupling" else str(value)


@callback(
    Output("export-format", "options"),
    Output("export-format", "value"),
    Output("export-width", "value"),
    Input("export-figure", "value"),
    State("export-format", "value"),
    State("export-width", "value"),
    prevent_initial_call=True,
)
def offer_formats(figure: str, form: str | None, width: str | None) -> tuple[Any, ...]:
    formats = KINDS[figure].formats
    return (
        [{"label": _FORMATS.get(name, name.upper()), "value": name} for name in formats],
        form if form in formats and form in PICTURES else formats[0],
        "two" if figure in _WIDE else width or "one",
    )


@callback(
    Output("export-preview", "children"),
    Output("export-command", "children"),
    Output("export-file", "disabled"),
    Output("export-bundle", "disabled"),
    [Output(f"export-{name}-field", "hidden") for name in OPTIONS],
    *_form(Input),
    prevent_initial_call=True,
    running=[(Output("export-preview", "aria-busy"), "true", "false")],
)
def preview(*values: Any) -> list[Any]:
    # matplotlib is slow to import, so the server starts without it.
    from askac_core.experiments import export
    from askac_core.figures.printing.sheet import rendered

    hidden: list[Any] = [no_update] * len(OPTIONS)
    try:
        results, figure, to, options = _Form.read(*values)
        form = to.suffix[1:]
        hidden = [name not in subjects.options_for(results, figure, form) for name in OPTIONS]
        chosen = Options.checked(figure, options)
        if form in PICTURES:
            sheet = export.figure(results, figure, **options)
            shown = _picture(rendered(sheet, "png", _PREVIEW_DPI), "png", figure)
        else:
            content = export.parts(results, figure, form, chosen)[""]
            shown = _picture(content, form, figure) if form == "gif" else _beginning(content)
    except InputError as error:
        return [message(str(error)), "", True, True, *hidden]
    return [shown, export.command(results, figure, to, chosen), False, False, *hidden]


def _picture(content: bytes, form: str, figure: str) -> Any:
    source = f"data:image/{form};base64,{base64.b64encode(content).decode()}"
    return html.Img(src=source, alt=f"Preview: {KINDS[figure].label}")


def _beginning(content: bytes) -> Any:
    more = "…" if len(content) > _PREVIEW_BYTES else ""
    return html.Pre(content[:_PREVIEW_BYTES].decode(errors="ignore") + more, tabIndex="0")


@callback(
    Output("export-download", "data"),
    Input("export-file", "n_clicks"),
    Input("export-bundle", "n_clicks"),
    *_form(State),
    prevent_initial_call=True,
    running=[(Output("export-command", "aria-busy"), "true", "false")],
)
def download(_file_clicks: int, _bundle_clicks: int, *values: Any) -> Any:
    from askac_core.experiments import export

    try:
        results, figure, to, options = _Form.read(*values)
        if ctx.triggered_id == "export-file":
            made = export.parts(results, figure, to.suffix[1:], Options.checked(figure, options))
            return dcc.send_bytes(made[""], to.name)
        contents = export.bundle(results, figure, to, options)
    except InputError as error:
        set_props("export-preview", {"children": message(str(error))})
        return no_update
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in contents.items():
            archive.writestr(f"{to.stem}/{path.as_posix()}", content)
    return dcc.send_bytes(file.getvalue(), f"{to.stem}.zip")
