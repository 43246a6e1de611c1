"""A form for parameters, made from their declarations.

@callback(..., Input("apply", "n_clicks"), form_state("mine"))
def apply(_, fields):
    recipe = Recipe.make(world, **form_values(fields))
"""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import ALL, MATCH, Input, Output, State, callback, ctx, dcc, html

from askac_core.agents.methods import METHODS
from askac_core.agents.plugins import REGISTERED
from askac_core.errors import InputError
from askac_core.figures.words import shown
from askac_core.params import Params, Setting
from askac_core.web.components import aria


def parameter_form(form: str, settings: Iterable[Setting], values: Mapping[str, Any]) -> html.Div:
    """One field a setting, by group. A setting without a value is left blank: no choice."""
    groups: dict[str, list[html.Div]] = {}
    for setting in settings:
        if setting.name == "skills":  # the digest of a file, which nobody could type
            continue
        row = _row(form, setting, values.get(setting.name))
        groups.setdefault(setting.group, []).append(row)
    return html.Div(
        [html.Fieldset([html.Legend(group), *rows]) for group, rows in groups.items()],
        className="parameters",
    )


def with_plugins(settings: Iterable[Setting]) -> list[Setting]:
    """These settings, and those of each plug-in that one of them could choose."""
    by_name = {setting.name: setting for setting in settings}
    for (kind, _), plugin in REGISTERED.items():
        if kind in by_name:
            by_name |= {setting.name: setting for setting in plugin.settings.values()}
    return list(by_name.values())


def choices_of(setting: Setting) -> list[str]:
    """The values that a setting can have, if they can be listed."""
    if setting.type is bool:
        return ["false", "true"]
    return list(setting.choices or METHODS.get(setting.name, ()))


def form_state(form: str) -> dict[str, State]:
    """One argument of a callback, to be given to `form_values`."""
    fields = {"form": form, "setting": ALL}
    return {"ids": State(fields, "id"), "values": State(fields, "value")}


def form_values(fields: Mapping[str, list[Any]]) -> dict[str, Any]:
    """What is filled in, with its proper types. Raises an `InputError` that names bad values."""
    names = (field["setting"] for field in fields["ids"])
    return _checked(dict(zip(names, fields["values"], strict=True)))


def _checked(typed: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: text.strip() for name, text in typed.items() if text and text.strip()}
    return Params.checked(given).model_dump(exclude_unset=True)


def _row(form: str, setting: Setting, value: Any) -> html.Div:
    key = {"form": form, "setting": setting.name}
    text = "" if value is None else shown(value)
    blank = "automatic" if setting.automatic else shown(setting.default)
    control: Any
    if choices := choices_of(setting):
        control = dcc.Dropdown(
            choices, text or None, id=key, placeholder=blank, clearable=False, searchable=False
        )
    else:
        # Text, not a number field: that would turn a bad value into a blank without a word.
        control = dcc.Input(text, id=key, placeholder=blank, debounce=False, autoComplete="off")
    name = html.Span([html.Code(setting.name), html.I(setting.symbol)])
    problem = html.Small(id={"problem": form, "form": form, "setting": setting.name})
    return html.Div(
        [
            html.Label([name, control]),
            html.Small(_with_code(setting.help)),
            html.Div(problem, className="problem", **aria(live="polite")),
        ],
        className="parameter",
    )


def _with_code(text: str) -> list[Any]:
    """Set what stands between backticks as code."""
    return [html.Code(piece) if at % 2 else piece for at, piece in enumerate(text.split("`"))]


@callback(
    Output({"problem": ALL, "form": MATCH, "setting": MATCH}, "children"),
    Input({"form": MATCH, "setting": MATCH}, "value"),
    prevent_initial_call=True,
)
def _check_field(text: str) -> list[str]:
    try:
        _checked({ctx.inputs_list[0]["id"]["setting"]: text})
    except InputError as error:
        return [str(error)]
    return [""]
