"""The four learning curves of sessions, for Live, Compare and a shared page."""

from collections.abc import Sequence
from dataclasses import replace

from askac_core.experiments.export.options import FigureOptions
from askac_core.experiments.export.run_charts import RunSoFar, curve_panels, window_of
from askac_core.experiments.metrics import CURVES
from askac_core.figures.charts import Panel
from askac_core.figures.palette import Stroke
from askac_core.service.view import SessionView

_ALL_CURVES = FigureOptions.checked("curves", {"columns": CURVES})


def learning_panels(views: Sequence[SessionView], *, so_far: bool = False) -> list[Panel]:
    """A panel for each of `CURVES`, of all that is recorded or only up to each view's moment.

    The title of the first says if the curves are smoothed.
    """
    runs = []
    for view in views:
        history = view.past if so_far else view.history
        label = view.name if len(views) > 1 else ""
        optimum = view.first_recipe.world.optimal_steps
        runs.append(RunSoFar(label, view.recipe, history.episodes, history.events, optimum))
    panels = curve_panels(runs, _ALL_CURVES)
    if (window := window_of(runs, _ALL_CURVES)) > 1:
        panels[0] = replace(panels[0], title=f"mean of {window:,} episodes")
    return panels if len(runs) > 1 else list(map(_undashed, panels))


def _undashed(panel: Panel) -> Panel:
    """Draw a lone run's line solid, since its dashes only tell one agent from another."""
    run, *guides = panel.series
    solid = replace(run, stroke=run.stroke and Stroke(run.stroke.colour))
    return replace(panel, series=[solid, *guides])
