"""The form that starts a sweep."""

from collections.abc import Collection
from typing import Any

from dash import ALL, MATCH, Input, Output, State, callback, dcc, html, no_update

from askac_core.agents.catalog import agents_for
from askac_core.agents.methods import METHODS
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.sweeps.plans import Plan, count_runs
from askac_core.figures.words import counted, shown
from askac_core.params import SETTINGS, Setting
from askac_core.web.components import button, closes, dialog, field, message, opens, panel
from askac_core.web.context import folder
from askac_core.web.explore.library import Library, expect_sweep
from askac_core.web.explore.opening import world_choices, world_of
from askac_core.web.explore.view import value_label
from askac_core.web.forms import form_state, form_values, parameter_form
from askac_core.web.urls import sweep_url

_FORM = "explore"
_VARY_ROWS = 4
_SUGGESTED = {
    "rho": "0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1",
    "entropy_threshold": "0.2, 0.5, 0.8, 1.1, 1.5",
}
_OWN_FIELDS = ("agent", "seed")
_NAMES, _VALUES = {"explore-vary": ALL}, {"explore-values": ALL}


def new_sweep(sweep: str | None, plan: Plan | None) -> Any:
    """It starts out as the sweep that is shown, so that a variation on that is quickly made."""
    settings = [setting for name, setting in SETTINGS.items() if name not in _OWN_FIELDS]
    worlds, chosen = world_choices(sweep, plan)
    if plan:
        axes = {name: ", ".join(map(shown, values)) for name, values in plan.axes.items()}
        del axes["agent"]
        names, fixed, seeds = plan.axes["agent"], plan.fixed, plan.seeds_argument
    else:
        axes, names, fixed, seeds = _SUGGESTED, ["aska", "askac"], {}, "10"
    rows = [*axes.items(), *[(None, "")] * (_VARY_ROWS - len(axes))]
    world = dcc.Dropdown(worlds, chosen, id="explore-world", clearable=False, maxHeight=420)
    known = {name: value_label("agent", name) for name in names}
    agents = dcc.Dropdown(
        known, names, id="explore-agents", multi=True, searchable=False, maxHeight=420
    )
    others = dialog(
        "explore-others",
        "Parameters that all runs share",
        html.P("A blank field takes the default of the world and the agent.", className="muted"),
        html.Div(_shared_form(fixed, groups=()), id="explore-shared"),
        html.Div(button("Done", "primary", **closes("explore-others")), className="row"),
    )
    counts = [
        field("Seeds", dcc.Input(seeds, id="explore-seeds", debounce=False)),
        field(
            "Episodes",
            dcc.Input(
                str(fixed.get("episodes", "")),
                id="explore-episodes",
                placeholder=str(SETTINGS["episodes"].default),
                debounce=False,
            ),
        ),
    ]
    return panel(
        "New sweep",
        field("World", world),
        field("Agents", agents),
        *(_vary_row(row, *axis, settings) for row, axis in enumerate(rows)),
        html.Div(counts, className="row"),
        html.Small(id="explore-fixed"),
        html.Div(
            [
                button("Start sweep", "primary", id="explore-start"),
                html.Span(id="explore-size", className="muted grow"),
                button("More…", id="explore-more", **opens("explore-others")),
            ],
            className="row",
        ),
        html.Div(id="explore-problem"),
        others,
        className="new-sweep",
    )


def _shared_form(values: dict[str, Any], groups: Collection[str]) -> html.Div:
    settings = [
        setting
        for name, setting in SETTINGS.items()
        if (name in values or setting.group in groups) and name not in (*_OWN_FIELDS, "episodes")
    ]
    return parameter_form(_FORM, settings, values)


def _typed(fields: dict[str, Any]) -> dict[str, str]:
    pairs = zip(fields["ids"], fields["values"], strict=True)
    return {field["setting"]: text for field, text in pairs if text}


@callback(
    Output("explore-shared", "children"),
    inputs={
        "clicks": Input("explore-more", "n_clicks"),
        "choice": State("explore-world", "value"),
        "agents": State("explore-agents", "value"),
        "fields": form_state(_FORM),
    },
    prevent_initial_call=True,
)
def _offer_shared(clicks: int, choice: str, agents: list[str], fields: dict[str, Any]) -> Any:
    """Only what these agents read, and only when asked: so many fields would slow the page."""
    try:
        world = world_of(choice)
        recipes = [Recipe.make(world, agent=agent) for agent in agents or ()]
    except InputError:
        return no_update
    groups = {setting.group for recipe in recipes for setting in recipe.settings}
    return _shared_form(_typed(fields), groups) if clicks else no_update


def _vary_row(row: int, name: str | None, text: str, settings: list[Setting]) -> html.Div:
    options = [
        {"label": f"{setting.name} {setting.symbol}", "value": setting.name, "title": setting.help}
        for setting in settings
    ]
    parameter = dcc.Dropdown(options, name, id={"explore-vary": row}, placeholder="a parameter")
    values = dcc.Input(text, id={"explore-values": row}, debounce=False)
    return html.Div(
        [field("and" if row else "Vary", parameter), field("over", values)], className="vary"
    )


def _suggestion(name: str | None) -> str:
    if name is None:
        return ""
    setting = SETTINGS[name]
    known = (False, True) if setting.type is bool else setting.choices or METHODS.get(name, ())
    return _SUGGESTED.get(name) or ", ".join(map(shown, known or [setting.default]))


@callback(
    Output({"explore-values": MATCH}, "value"),
    Input({"explore-vary": MATCH}, "value"),
    prevent_initial_call=True,
)
def _suggest(name: str | None) -> str:
    return _suggestion(name)


@callback(
    Output("explore-agents", "options"),
    Output("explore-agents", "value"),
    Input("explore-world", "value"),
    State("explore-agents", "value"),
)
def _offer_agents(world: str, chosen: list[str]) -> tuple[Any, Any]:
    try:
        kinds = agents_for(world_of(world))
    except InputError:
        return no_update, no_update
    options = [{"label": kind.label, "value": name} for name, kind in kinds.items()]
    return options, [name for name in chosen or () if name in kinds]


def _varied(names: list[str | None], values: list[str | None]) -> dict[str, str]:
    rows = [(name, text or "") for name, text in zip(names, values, strict=True) if name]
    if len(dict(rows)) < len(rows):
        raise InputError("A parameter is varied twice. Give all its values at once.")
    return dict(rows)


@callback(
    Output("explore-size", "children"),
    Input("explore-agents", "value"),
    Input("explore-seeds", "value"),
    Input(_NAMES, "value"),
    Input(_VALUES, "value"),
)
def _count(agents: list[str], seeds: str, names: list[Any], values: list[Any]) -> str:
    expect_sweep()
    try:
        return counted(count_runs(agents or [], seeds or "", _varied(names, values)), "run")
    except InputError:
        return ""


@callback(
    Output("explore-fixed", "children"),
    inputs={
        "fields": form_state(_FORM) | {"values": Input({"form": _FORM, "setting": ALL}, "value")},
        "varied": Input(_NAMES, "value"),
    },
)
def _show_shared(fields: dict[str, Any], varied: list[str | None]) -> str:
    """What is filled in behind "More…" must not act unseen."""
    return ", ".join(
        f"{name} = {text}" for name, text in _typed(fields).items() if name not in varied
    )


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-problem", "children"),
    inputs={
        "clicks": Input("explore-start", "n_clicks"),
        "world": State("explore-world", "value"),
        "agents": State("explore-agents", "value"),
        "seeds": State("explore-seeds", "value"),
        "episodes": State("explore-episodes", "value"),
        "grid": (State(_NAMES, "value"), State(_VALUES, "value")),
        "fields": form_state(_FORM),
    },
    running=[(Output("explore-start", "disabled"), True, False)],
    prevent_initial_call=True,
)
def _start(
    clicks: int, world: str, agents: list[str], seeds: str, episodes: str, grid: Any, fields: Any
) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    try:
        vary = _varied(*grid)
        shared = form_values(fields) | {"episodes": (episodes or "").strip() or None}
        fixed = {name: value for name, value in shared.items() if name not in vary}
        plan = Plan.make(world_of(world), agents or [], seeds or "", vary, (), fixed)
        return sweep_url(Library(folder()).start(plan)), None
    except InputError as error:
        return no_update, message(str(error))
