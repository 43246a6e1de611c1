"""The form that starts a sweep."""

from collections.abc import Collection
from typing import Any

from dash import ALL, MATCH, Input, Output, State, callback, dcc, html, no_update

from askac_core.agents.catalog import agents_for
from askac_core.agents.recipe import Recipe
from askac_core.errors import InputError
from askac_core.experiments.sweeps.plans import SweepPlan, count_runs
from askac_core.figures.captions import value_label
from askac_core.figures.words import counted, shown
from askac_core.params import SETTINGS, Setting
from askac_core.web.components import button, closes, dialog, field, message, opens, panel
from askac_core.web.context import folder
from askac_core.web.explore.library import Library, start_workers_early
from askac_core.web.explore.methods import METHOD_EXAMPLE, methods_of, methods_text
from askac_core.web.explore.opening import worlds_of, worlds_to_offer
from askac_core.web.forms import choices_of, form_state, form_values, parameter_form
from askac_core.web.urls import sweep_url

_FORM = "explore"
_VARY_ROWS = 4
_SUGGESTED = {
    "rho": "0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1",
    "entropy_threshold": "0.2, 0.5, 0.8, 1.1, 1.5",
}
_OWN_FIELDS = ("agent", "seed", "skills")  # given skills are a file, which no form takes
# Parameters with a field beside the seeds, and what a blank field means.
_COUNTS = {"episodes": "default", "tasks": "none"}
_NAMES, _VALUES = {"explore-vary": ALL}, {"explore-values": ALL}


def new_sweep(sweep: str | None, plan: SweepPlan | None) -> Any:
    """Build the form.

    It starts out as the sweep that is shown, so that a variation on that is quickly made.
    """
    settings = [setting for name, setting in SETTINGS.items() if name not in _OWN_FIELDS]
    offered, chosen = worlds_to_offer(sweep, plan)
    if plan:
        axes = {name: ", ".join(map(shown, plan.axes[name])) for name in plan.varied}
        names, fixed, seeds = plan.axes.get("agent", []), plan.fixed, plan.seeds_argument
        shared_agent = {name: at for name, at in fixed.items() if name == "agent"}
        named = methods_text({name: shared_agent | own for name, own in plan.methods.items()})
    else:
        axes, names, fixed, seeds, named = _SUGGESTED, ["aska", "askac"], {}, "10", ""
    rows = [*axes.items(), *[(None, "")] * (_VARY_ROWS - len(axes))]
    worlds = dcc.Dropdown(offered, chosen, id="explore-worlds", multi=True, maxHeight=420)
    known = {name: value_label("agent", name) for name in names}
    agents = dcc.Dropdown(
        known, names, id="explore-agents", multi=True, searchable=False, maxHeight=420
    )
    lines = max(3, len(named.splitlines()) + 1)
    methods = dcc.Textarea(named, id="explore-methods", placeholder=METHOD_EXAMPLE, rows=lines)
    methods_field = html.Details(
        [html.Summary("Named methods"), field("One a line, beside the agents", methods)],
        open=bool(named),
    )
    others = dialog(
        "explore-others",
        "Parameters that all runs share",
        html.P("A blank field takes the default of the world and the agent.", className="muted"),
        html.Div(_shared_form(fixed, groups=()), id="explore-shared"),
        html.Div(button("Done", "primary", **closes("explore-others")), className="row"),
    )
    counts = [field("Seeds", dcc.Input(seeds, id="explore-seeds", debounce=False))]
    for name, blank in _COUNTS.items():
        id, text = {"explore-count": name}, str(fixed.get(name, ""))
        counts.append(
            field(name.title(), dcc.Input(text, id=id, placeholder=blank, debounce=False))
        )
    return panel(
        "New sweep",
        field("Worlds", worlds),
        field("Agents", agents),
        methods_field,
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
        if (name in values or setting.group in groups) and name not in (*_OWN_FIELDS, *_COUNTS)
    ]
    return parameter_form(_FORM, settings, values)


def _typed(fields: dict[str, Any]) -> dict[str, str]:
    pairs = zip(fields["ids"], fields["values"], strict=True)
    return {field["setting"]: text for field, text in pairs if text}


@callback(
    Output("explore-shared", "children"),
    inputs={
        "clicks": Input("explore-more", "n_clicks"),
        "worlds": State("explore-worlds", "value"),
        "agents": State("explore-agents", "value"),
        "named": State("explore-methods", "value"),
        "fields": form_state(_FORM),
    },
    prevent_initial_call=True,
)
def _offer_shared(
    clicks: int, worlds: list[str], agents: list[str], named: str, fields: Any
) -> Any:
    """Show fields for what these agents and plug-ins read. More, or sooner, would slow the page."""
    try:
        methods = methods_of(agents, named) or {agent: {"agent": agent} for agent in agents or ()}
        places = worlds_of(worlds).values()
        recipes = [Recipe.make(world, **own) for world in places for own in methods.values()]
    except InputError:
        return no_update
    groups = {setting.group for recipe in recipes for setting in recipe.settings}
    groups |= {setting.group for name, setting in SETTINGS.items() if "." in name}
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


@callback(
    Output({"explore-values": MATCH}, "value"),
    Input({"explore-vary": MATCH}, "value"),
    prevent_initial_call=True,
)
def _suggest(name: str | None) -> str:
    if name is None:
        return ""
    setting = SETTINGS[name]
    return _SUGGESTED.get(name) or ", ".join(choices_of(setting)) or shown(setting.default)


@callback(
    Output("explore-agents", "options"),
    Output("explore-agents", "value"),
    Input("explore-worlds", "value"),
    State("explore-agents", "value"),
)
def _offer_agents(worlds: list[str], chosen: list[str]) -> tuple[Any, Any]:
    """Offer the agents that can run in each of the worlds."""
    try:
        first, *others = map(agents_for, worlds_of(worlds).values())
    except InputError:
        return no_update, no_update
    kinds = {name: kind for name, kind in first.items() if all(name in other for other in others)}
    options = [{"label": kind.label, "value": name} for name, kind in kinds.items()]
    return options, [name for name in chosen or () if name in kinds]


def _varied(names: list[str | None], values: list[str | None]) -> dict[str, str]:
    rows = [(name, text or "") for name, text in zip(names, values, strict=True) if name]
    if len(dict(rows)) < len(rows):
        raise InputError("A parameter is varied twice. Give all its values at once.")
    return dict(rows)


@callback(
    Output("explore-size", "children"),
    Input("explore-worlds", "value"),
    Input("explore-agents", "value"),
    Input("explore-methods", "value"),
    Input("explore-seeds", "value"),
    Input(_NAMES, "value"),
    Input(_VALUES, "value"),
)
def _count(worlds: list[str], agents: list[str], named: str, seeds: str, *grid: Any) -> str:
    start_workers_early()
    try:
        compared = len(methods_of(agents, named) or agents or ())
        each = count_runs(None, seeds or "", _varied(*grid))
        return counted(len(worlds or ()) * compared * each, "run")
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
    """List what is filled in behind "More…", so that it does not act unseen."""
    return ", ".join(
        f"{name} = {text}" for name, text in _typed(fields).items() if name not in varied
    )


@callback(
    Output("url", "href", allow_duplicate=True),
    Output("explore-problem", "children"),
    inputs={
        "clicks": Input("explore-start", "n_clicks"),
        "worlds": State("explore-worlds", "value"),
        "agents": State("explore-agents", "value"),
        "named": State("explore-methods", "value"),
        "seeds": State("explore-seeds", "value"),
        "counts": State({"explore-count": ALL}, "value"),
        "grid": (State(_NAMES, "value"), State(_VALUES, "value")),
        "fields": form_state(_FORM),
    },
    running=[(Output("explore-start", "disabled"), True, False)],
    prevent_initial_call=True,
)
def _start(clicks: int, worlds: list[str], agents: list[str], named: str, **form: Any) -> Any:
    if not clicks:
        return no_update, no_update
    try:
        vary, methods = _varied(*form["grid"]), methods_of(agents, named)
        counts = ((text or "").strip() or None for text in form["counts"])
        shared = form_values(form["fields"]) | dict(zip(_COUNTS, counts, strict=True))
        fixed = {name: value for name, value in shared.items() if name not in vary}
        compared, seeds = None if methods else agents or [], form["seeds"] or ""
        places = worlds_of(worlds)
        given = places if len(places) > 1 else next(iter(places.values()))
        plan = SweepPlan.make(given, compared, seeds, vary, (), fixed, methods=methods or None)
        return sweep_url(Library(folder()).start(plan)), None
    except InputError as error:
        return no_update, message(str(error))
