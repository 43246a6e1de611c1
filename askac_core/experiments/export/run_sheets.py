"""Maps, trees and "why" sheets of one run, or of a few side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from askac_core.errors import InputError
from askac_core.experiments.export import moments
from askac_core.experiments.export.drawing import Drawing, sentences
from askac_core.experiments.export.options import MOST_PANELS, FigureOptions
from askac_core.experiments.export.run_captions import Runs, labels, setting
from askac_core.experiments.export.run_skills import skills
from askac_core.figures import evidence
from askac_core.figures.captions import assignment
from askac_core.figures.communities import community_colours, partition_summary
from askac_core.figures.layers import LAYERS
from askac_core.figures.names import observations
from askac_core.figures.palette import COMMUNITY_COLOURS
from askac_core.figures.placement import placed
from askac_core.figures.printing.maps import MapPanel, map_sheet
from askac_core.figures.printing.trees import tree_sheet
from askac_core.figures.printing.why import why_sheet
from askac_core.figures.tables import Columns, columns_of, stacked
from askac_core.record.events import Coupled
from askac_core.record.snapshot import option_name
from askac_core.session.recording import Recording

_MOST_NAMES_IN_A_COLUMN = 40


def maps(runs: Runs, options: FigureOptions, shown: str) -> Drawing:
    panels, summaries = _panels(runs, options), []
    for place, panel in enumerate(panels):
        snapshot = placed(panel.snapshot)
        summaries.append(partition_summary(snapshot, panel.world) * (shown == "communities"))
        if options.edges != "weight":
            snapshot = replace(snapshot, edges=snapshot.edges[snapshot.edges[options.edges] > 0])
        panels[place] = replace(panel, snapshot=snapshot)
    titled = [
        replace(panel, title="\n".join([panel.title, *summary[:1]]) if len(panels) > 1 else "")
        for panel, summary in zip(panels, summaries, strict=True)
    ]
    counts = "; ".join(summaries[0]) if len(panels) == 1 else ""
    edges = f"Only {options.edges} edges" if options.edges != "weight" else ""
    return Drawing(
        partial(map_sheet, titled, shown),
        _by_panel(panels, list(map(_node_table, panels))),
        sentences(
            options, setting(runs, options, [panel.snapshot for panel in panels]), counts, edges
        ),
        options.width or ("two" if len(panels) > 2 or any(map(_is_crowded, panels)) else "one"),
        {"edges": _by_panel(panels, list(map(_edge_table, panels)))},
    )


def _is_crowded(panel: MapPanel) -> bool:
    """Whether its graph has more named nodes than there is room for in one column."""
    has_names = getattr(panel.world, "has_names", False)
    return has_names and len(panel.snapshot.nodes) > _MOST_NAMES_IN_A_COLUMN


def trees(runs: Runs, options: FigureOptions, form: str) -> Drawing:
    panels = _panels(runs, options)
    tables = list(map(_option_table, panels))
    snapshots = {panel.title: panel.snapshot for panel in panels}
    return Drawing(
        partial(tree_sheet, snapshots, form, focus=options.coupling),
        _by_panel(panels, tables),
        sentences(options, setting(runs, options, [panel.snapshot for panel in panels])),
        options.width or "one",
    )


def why(runs: Runs, options: FigureOptions) -> Drawing:
    (run,) = runs
    couplings = {event.complex: event for event in run.events if isinstance(event, Coupled)}
    if not couplings:
        raise InputError("There is no coupling to explain: nothing was coupled in this run.")
    event = couplings.get(max(couplings) if options.coupling is None else options.coupling)
    if event is None:
        raise InputError(
            f"coupling must be a complex of this run, such as {option_name(min(couplings))} or "
            f"{option_name(max(couplings))}, not {option_name(options.coupling or 0)}."
        )
    recipe = Recording(run.recipe, run.history).recipe_at(event.step)
    world = recipe.world.as_seen(run.snapshot.state_keys)
    sheet = partial(why_sheet, event, MapPanel(world, recipe.params, run.snapshot))
    facts = event.model_dump(include={"step", "episode", "state", "first", "second", "complex"})
    facts |= {name: at[0] for name, at in observations(world, [event.state]).items()}
    facts |= {"value": event.value, "criterion": event.criterion, "reason": event.reason}
    facts |= {name: at for name, at in event.evidence.items() if not isinstance(at, dict)}
    sets = {"first": event.first_initiation, "second": event.second_initiation}
    sets |= {"complex": event.initiation}
    more: dict[str, Columns] = {
        "initiation": stacked(
            {"of": of, "state": np.array(at, int), **observations(world, at)}
            for of, at in sets.items()
        ),
        **evidence.tables(event.evidence),
    }
    data = {"name": list(facts), "value": list(facts.values())}
    caption = sentences(options, setting(runs, options))
    return Drawing(sheet, data, caption, options.width or "two", more)


SHEETS: dict[str, Callable[[Runs, FigureOptions], Drawing]] = {
    "graph": partial(maps, shown="communities"),
    **{name: partial(maps, shown=name) for name in LAYERS},
    "tree": partial(trees, form="structure"),
    "dendrogram": partial(trees, form="dendrogram"),
    "why": why,
    "skills": skills,
}


def _panels(runs: Runs, options: FigureOptions) -> list[MapPanel]:
    """A panel for each run, and in each for each episode or ρ."""
    if len(runs) * len(options.episodes or options.rhos or [0]) > MOST_PANELS:
        raise InputError(f"A figure has at most {MOST_PANELS} panels.")
    panels = []
    for label, run in zip(labels(runs, options), runs, strict=True):
        found = moments.chosen(run, options)
        titles = [f"Episode {episode:,}" for episode in options.episodes] or [""]
        if options.rhos:
            found = [moments.at_resolution(found[0], rho) for rho in options.rhos]
            titles = [assignment("rho", rho) for rho in options.rhos]
        named = [label] if len(runs) > 1 or options.label else []
        for panel, title in zip(found, titles, strict=True):
            panels.append(replace(panel, title="\n".join(filter(None, [*named, title]))))
    return panels


def _node_table(panel: MapPanel) -> Columns:
    nodes, colours = panel.snapshot.nodes, community_colours(panel.snapshot)
    names = observations(panel.world, nodes["state"])
    return {**columns_of(nodes), "colour": np.array(COMMUNITY_COLOURS)[colours], **names}


def _option_table(panel: MapPanel) -> Columns:
    snapshot = panel.snapshot
    ids = range(len(snapshot.options))
    names = [snapshot.names.get(option, "") for option in ids]
    parts = [" ".join(map(option_name, snapshot.parts.get(option, ()))) for option in ids]
    columns = {
        "option": np.array(ids),
        **columns_of(snapshot.options),
        "name": names,
        "parts": parts,
    }
    return columns | observations(panel.world, snapshot.options["subgoal"], "subgoal_observation")


def _edge_table(panel: MapPanel) -> Columns:
    edges = panel.snapshot.edges
    u, v = (observations(panel.world, edges[end], f"{end}_observation") for end in "uv")
    return {**columns_of(edges), **u, **v}


def _by_panel(panels: Sequence[MapPanel], tables: Sequence[Columns]) -> Columns:
    if len(panels) == 1:
        return tables[0]
    titles = (panel.title.replace("\n", ", ") for panel in panels)
    # Of runs in several worlds, some may have names for their states and others none.
    blank = {name: "" for table in tables for name in table}
    return stacked(
        {"panel": title, **blank, **table} for title, table in zip(titles, tables, strict=True)
    )
