"""Figures 5 and 16: the communities and the trees that a run builds."""

from collections.abc import Mapping

from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import (
    PRESETS,
    Cell,
    Measured,
    Part,
    Picture,
    Printed,
    ResultRow,
    ResultTable,
)
from askac_core.experiments.paper.sweep_cache import SweepCache
from askac_core.experiments.sweeps.data import SweepData
from askac_core.figures.printing.maps import MapPanel, map_sheet
from askac_core.figures.printing.sheet import rendered
from askac_core.figures.printing.trees import tree_sheet

WIDE_ROOMS_NOTE = (
    "The map is six-rooms-wide: a low ρ merges rooms more readily through its wide doors than "
    "through the narrow ones of six-rooms."
)


def figure_5(sweeps: SweepCache) -> Part:
    vary, episodes = {"preset": PRESETS, "rho": printed.COMMUNITIES}, printed.MARKS[0]
    result = sweeps.sweep("communities", "six-rooms-wide", "askac", vary=vary, episodes=episodes)
    panels = []
    for preset, label in PRESETS.items():
        for rho in printed.COMMUNITIES:
            run = result.run(preset=preset, rho=rho)
            title = f"{label}, ρ = {rho:g}\n{run.snapshot.counts['communities']} communities"
            panels.append(MapPanel(run.world, run.params, run.snapshot, title))
    papers = {rho: Printed(*claim) for rho, claim in printed.COMMUNITIES.items()}
    row = ResultRow(
        "Communities", f"episode {episodes}", _cells(result, "communities", "rho", papers)
    )
    columns = [f"ρ = {rho:g}" for rho in papers]
    return Part(
        f"The paper finds too few communities, one for each room, and too many. {WIDE_ROOMS_NOTE}",
        [ResultTable("figure-5", f"Means over {sweeps.size.seeds} seeds", columns, PRESETS, [row])],
        [Picture("Communities of seed 0", rendered(map_sheet(panels, width="two"), "svg"))],
    )


def figure_16(sweeps: SweepCache) -> Part:
    vary = {"preset": PRESETS, "entropy_threshold": printed.TREE_HEIGHTS}
    result = sweeps.sweep("trees", "six-rooms", "askac", vary=vary, episodes=printed.EPISODES)
    pictures = []
    for preset, label in PRESETS.items():
        snapshots = {
            f"Threshold {at}": result.run(preset=preset, entropy_threshold=at).snapshot
            for at in printed.TREE_HEIGHTS
        }
        sheet = tree_sheet(snapshots, "dendrogram", "one")
        pictures.append(Picture(f"{label}: couplings of seed 0", rendered(sheet, "svg")))
    heights = {at: Printed.of(height) for at, height in printed.TREE_HEIGHTS.items()}
    unprinted, when = dict.fromkeys(heights), f"episode {printed.EPISODES:,}"
    rows = [
        ResultRow(title, detail, _cells(result, metric, "entropy_threshold", papers))
        for title, detail, metric, papers in (
            ("Hierarchy", "most skills in a complex", "tree_height", heights),
            ("Complexes", when, "complexes", unprinted),
            ("Decisions", "last tenth of the run", "final_decisions", unprinted),
        )
    ]
    columns = [f"Threshold {at}" for at in heights]
    return Part(
        "ASKAC's couplings in six rooms at two entropy thresholds. The paper has one run of each.",
        [ResultTable("figure-16", f"Means over {sweeps.size.seeds} seeds", columns, PRESETS, rows)],
        pictures,
    )


def _cells(
    result: SweepData, metric: str, varied: str, papers: Mapping[float, Printed | None]
) -> list[Cell | None]:
    return [
        Cell(
            result.world.name,
            "askac",
            metric,
            f"{varied} {value:g}",
            paper,
            {
                preset: Measured.of(
                    metric, result.values(metric, preset=preset, **{varied: value})[0]
                )
                for preset in PRESETS
            },
        )
        for value, paper in papers.items()
    ]
