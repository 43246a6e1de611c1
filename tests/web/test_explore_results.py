"""Explore draws a sweep at any moment while it runs."""

import numpy as np
import pytest

import askac_core as askac
from askac_core.experiments.sweeps.data import SweepData
from askac_core.web.explore import results
from askac_core.web.explore.choices import Choices

WORLDS, STUDY = ["two-rooms", "four-rooms"], {"agent": ["askac", "q-learning"], "tasks": 2}


@pytest.mark.parametrize(
    ("world", "arguments"),
    [
        (WORLDS, STUDY | {"episodes": 12}),
        (WORLDS, STUDY | {"budget": 3000, "test_every": 1000}),
        ("two-rooms", {"vary": {"rho": [0.1, 1], "alpha": [0.5, 1]}, "episodes": 12}),
    ],
    ids=["tasks", "budget", "parameters"],
)
def test_every_tab_is_drawn_whichever_runs_have_finished(world, arguments):
    whole = askac.sweep(world, **arguments, seeds=2, jobs=1)
    random = np.random.default_rng(0)
    for done in (0, 1, 2, 3):
        part = SweepData(whole.plan, whole._records[random.permutation(whole.done)[:done]])
        assert part.done == done
        for by in ("episode", "steps"):
            charts = results.drawn(Choices(part, {"by": by}), is_new=True)
            assert "figure" in charts["explore-curves"]
        for tab in ("table", "runs"):
            assert results.drawn(Choices(part, {"tab": tab}), is_new=True)["explore-table-view"]
