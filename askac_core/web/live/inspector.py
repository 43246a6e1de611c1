"""The inspector: a state, a skill or a coupling in words and numbers, and marked on the map."""

from dataclasses import replace
from typing import Any

from askac_core.figures import evidence
from askac_core.figures.captions import parameters_phrase
from askac_core.figures.communities import rows_of
from askac_core.figures.scenery import state_shapes
from askac_core.record.events import Coupled, Evidence
from askac_core.service.commands import DescribeOption, DescribeState
from askac_core.service.view import SessionView
from askac_core.web.live import highlights
from askac_core.web.live.context import FrameContext
from askac_core.web.live.highlights import Highlight
from askac_core.web.live.markup import render
from askac_core.web.live.tasks import inheritance
from askac_core.web.live.view import TabView

_HEAT_MAP_SIDE = 5
_FEW_ROWS = 4


def show_coupling(view: TabView, session: SessionView) -> dict[str, Any]:
    """The changes to a tab's view that make it show the coupling on which a run has stopped."""
    now = session.moment.step
    made = {
        e.step: e.complex
        for e in session.history.between(now - 1, now + 1).events
        if isinstance(e, Coupled)
    }
    stopped_on = -1 if session.busy else made.get(now, -1)
    if stopped_on == view.stopped_on:
        return {}
    is_just_before = view.chosen == f"coupling:{made.get(now + 1)}"
    return {"stopped_on": stopped_on} | ({} if stopped_on < 0 or is_just_before else {"chosen": ""})


def inspector_parts(context: FrameContext) -> dict[str, Any]:
    html, on_map = _inspect(context)
    if context.would_couple is not None:
        on_map = replace(highlights.of_states(context, context.would_couple), pins=on_map.pins)
    return {
        "inspector": html,
        "highlight": Highlight() if "rho" in context.view.previews else on_map,
    }


def _inspect(context: FrameContext) -> tuple[str, Highlight]:
    match context.subject:
        case ("state", state):
            return _state(context, state)
        case ("option", option) if option < len(context.snapshot.options):
            return _option(context, option)
        case ("coupling", option) if event := context.coupling_of(option):
            return _coupling(context, event)
        case ("option" | "coupling", option):
            return render("not_yet_made", option=option), Highlight()
    parameters = parameters_phrase(context.session.recipe)
    return render("story", context=context, parameters=parameters), Highlight()


def _state(context: FrameContext, state: int) -> tuple[str, Highlight]:
    (row,) = rows_of(context.snapshot.nodes, [state])
    report = context.ask(DescribeState(int(state))) if row >= 0 else None
    html = render(
        "state",
        context=context,
        state=state,
        picture=state_shapes(context.world, state),
        node=context.snapshot.nodes[row] if row >= 0 else None,
        report=report,
        skills=report and sorted(zip(report.option_values, report.options, strict=True))[::-1],
        evidence=report and _evidence(context, report.verdict.evidence, report.verdict.pair),
        couplings=[event for event in context.couplings if event.state == state],
    )
    return html, highlights.of_state(context, state) if context.view.chosen else Highlight()


def _option(context: FrameContext, option: int) -> tuple[str, Highlight]:
    options = context.snapshot.options
    report = context.ask(
        DescribeOption(option, None if context.playing else context.snapshot.state)
    )
    is_part = (options["first"] == option) | (options["second"] == option)
    is_part[[whole for whole, parts in context.snapshot.parts.items() if option in parts]] = True
    if report is None:
        on_map = highlights.of_state(context, options["subgoal"][option])
    else:
        on_map = highlights.of_option(context, report)
    html = render(
        "option",
        context=context,
        option=option,
        row=options[option],
        report=report,
        wholes=(is_part & options["alive"]).nonzero()[0].tolist(),
        outline=highlights.FIRST,
        end_colour=highlights.SECOND,
        has_arrows=on_map.arrows is not None,
        inherited=inheritance(context),
    )
    return html, on_map


def _coupling(context: FrameContext, event: Coupled) -> tuple[str, Highlight]:
    html = render(
        "coupling",
        context=context,
        event=event,
        evidence=_evidence(context, event.evidence, (event.first, event.second)),
        previewed_threshold=context.previewed_params.entropy_threshold
        if context.would_couple is not None
        else None,
        colours=(highlights.FIRST, highlights.SECOND, highlights.RESULT),
    )
    return html, highlights.of_coupling(context, event)


def _evidence(
    context: FrameContext, given: Evidence, pair: tuple[int, int] | None
) -> dict[str, Any]:
    """Arrange a criterion's evidence for the template. An entropy gets a gauge."""
    entropy, threshold = given.get("entropy"), given.get("threshold")
    gauge = None
    if isinstance(entropy, float) and isinstance(threshold, float) and entropy >= 0:
        end = 1.25 * max(entropy, threshold) or 1
        gauge = {"entropy": entropy / end, "threshold": threshold / end}
    return {
        "pair": pair,
        "gauge": gauge,
        "formula": evidence.formula(context.params) if gauge else [],
        "facts": evidence.facts(given),
        "joint": evidence.joint(given, _HEAT_MAP_SIDE, pair),
        "tables": [_table(context, *named) for named in evidence.tables(given).items()],
    }


def _table(context: FrameContext, name: str, table: dict[str, list[Any]]) -> dict[str, Any]:
    """Arrange a table of evidence: the likeliest rows, and the rest when they are asked for."""
    rows = list(range(min(map(len, table.values()), default=0)))
    if all(isinstance(p, float) for p in table.get("p", [None])):
        rows.sort(key=table["p"].__getitem__, reverse=True)
    listed = rows if context.view.tables == "whole" else rows[:_FEW_ROWS]
    cut = {column: [cells[row] for row in listed] for column, cells in table.items()}
    return {
        "name": evidence.heading(name),
        "rows": len(rows),
        "is_long": len(rows) > _FEW_ROWS,
        "given": cut,
        "worded": evidence.worded(cut, context.state_name),
    }
