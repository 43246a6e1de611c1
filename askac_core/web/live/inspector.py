"""The inspector: a state, a skill or a coupling in words and numbers, and lit on the map."""

from dataclasses import replace
from typing import Any

from askac_core.figures import evidence
from askac_core.figures.captions import parameters_phrase
from askac_core.figures.communities import rows_of
from askac_core.record.events import Coupled, Evidence
from askac_core.service.view import SessionView
from askac_core.web.live import lit
from askac_core.web.live.lit import Lit
from askac_core.web.live.markup import render
from askac_core.web.live.sight import Sight
from askac_core.web.live.view import View

_HEAT_MAP_SIDE = 5
_FEW_ROWS = 4


def on_arrival(view: View, session: SessionView) -> dict[str, Any]:
    """Changes to a tab's view: a run that stops on a coupling shows it, whatever was chosen."""
    now = session.moment.step
    made = {
        e.step: e.complex
        for e in session.history.between(now - 1, now + 1).events
        if isinstance(e, Coupled)
    }
    met = -1 if session.busy else made.get(now, -1)
    if met == view.met:
        return {}
    is_just_before = view.chosen == f"coupling:{made.get(now + 1)}"
    return {"met": met} if met < 0 or is_just_before else {"met": met, "chosen": ""}


def inspector_parts(sight: Sight) -> dict[str, Any]:
    html, on_map = _inspect(sight)
    if sight.would_couple is not None:
        on_map = replace(lit.lit_states(sight, sight.would_couple), pins=on_map.pins)
    return {"inspector": html, "lit": Lit() if "rho" in sight.view.previews else on_map}


def _inspect(sight: Sight) -> tuple[str, Lit]:
    match sight.subject:
        case ("state", state):
            return _state(sight, state)
        case ("option", option) if option < len(sight.snapshot.options):
            return _option(sight, option)
        case ("coupling", option) if event := sight.coupling_of(option):
            return _coupling(sight, event)
        case (_, option):
            return render("unborn", option=option), Lit()
    return _story(sight), Lit()


def _story(sight: Sight) -> str:
    return render("story", sight=sight, parameters=parameters_phrase(sight.session.recipe))


def _state(sight: Sight, state: int) -> tuple[str, Lit]:
    (row,) = rows_of(sight.snapshot.nodes, [state])
    report = sight.state_report(state) if row >= 0 else None
    html = render(
        "state",
        sight=sight,
        state=state,
        node=sight.snapshot.nodes[row] if row >= 0 else None,
        report=report,
        skills=report and sorted(zip(report.option_values, report.options, strict=True))[::-1],
        evidence=report and _evidence(sight, report.verdict.evidence, report.verdict.pair),
        couplings=[event for event in sight.couplings if event.state == state],
    )
    return html, lit.lit_state(sight, state) if sight.view.chosen else Lit()


def _option(sight: Sight, option: int) -> tuple[str, Lit]:
    options, report = sight.snapshot.options, sight.option_report(option)
    is_part = (options["first"] == option) | (options["second"] == option)
    html = render(
        "option",
        sight=sight,
        option=option,
        row=options[option],
        report=report,
        wholes=(is_part & options["alive"]).nonzero()[0].tolist(),
        outline=lit.FIRST,
    )
    if report is None:
        return html, lit.lit_state(sight, options["subgoal"][option])
    return html, lit.lit_option(sight, report)


def _coupling(sight: Sight, event: Coupled) -> tuple[str, Lit]:
    html = render(
        "coupling",
        sight=sight,
        event=event,
        evidence=_evidence(sight, event.evidence, (event.first, event.second)),
        previewed_threshold=sight.previewed_params.entropy_threshold
        if sight.would_couple is not None
        else None,
        colours=(lit.FIRST, lit.SECOND, lit.RESULT),
    )
    return html, lit.lit_coupling(sight, event)


def _evidence(sight: Sight, given: Evidence, pair: tuple[int, int] | None) -> dict[str, Any]:
    """Whatever a criterion gave. An entropy with a threshold also gets a gauge."""
    entropy, threshold = given.get("entropy"), given.get("threshold")
    gauge = None
    if isinstance(entropy, float) and isinstance(threshold, float) and entropy >= 0:
        end = 1.25 * max(entropy, threshold) or 1
        gauge = {"entropy": entropy / end, "threshold": threshold / end}
    return {
        "pair": pair,
        "gauge": gauge,
        "formula": evidence.formula(sight.params) if gauge else [],
        "facts": evidence.facts(given),
        "joint": evidence.joint(given, _HEAT_MAP_SIDE, pair),
        "tables": [_table(sight, *named) for named in evidence.tables(given).items()],
    }


def _table(sight: Sight, name: str, table: dict[str, list[Any]]) -> dict[str, Any]:
    """Its likeliest rows first, and only a few of them until the rest are asked for."""
    rows = list(range(min(map(len, table.values()), default=0)))
    if all(isinstance(p, float) for p in table.get("p", [None])):
        rows.sort(key=table["p"].__getitem__, reverse=True)
    listed = rows if sight.view.tables == "whole" else rows[:_FEW_ROWS]
    cut = {column: [cells[row] for row in listed] for column, cells in table.items()}
    return {
        "name": evidence.heading(name),
        "rows": len(rows),
        "is_long": len(rows) > _FEW_ROWS,
        "given": cut,
        "worded": evidence.worded(cut, sight.state_name),
    }
