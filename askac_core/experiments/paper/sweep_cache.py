"""Runs the sweeps behind a report, each in a folder of its own so that it resumes."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from askac_core.errors import InputError
from askac_core.experiments.api import sweep
from askac_core.experiments.paper import printed
from askac_core.experiments.paper.cells import PRESETS
from askac_core.experiments.paper.probes import Variant
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.tuning import SEEDS, TRIALS, LabelledProgress, TuningResult, tune

OURS = ("prioritized-sweeping", "askac-plus")  # the planner is what ASKAC+ must be compared with
WINDOW = 10  # episodes, as in the paper's curves


@dataclass(frozen=True)
class ReportSize:
    """How many runs a report has, and how long the longest are."""

    seeds: int
    # Of Fig. 17, which is nearly all of the work.
    robustness_seeds: int
    robustness_episodes: int
    resolutions: tuple[float, ...]
    trials: int = TRIALS
    tuning_seeds: int = SEEDS


FULL = ReportSize(
    printed.SEEDS, printed.ROBUSTNESS_SEEDS, printed.ROBUSTNESS_EPISODES, printed.RESOLUTIONS
)
QUICK = ReportSize(4, 4, printed.EPISODES, (0.05, 0.25, 0.5, 0.75, 1.0), trials=8, tuning_seeds=1)


@dataclass
class SweepCache:
    """Runs each sweep once, however many parts of the report ask for it."""

    folder: Path
    size: ReportSize
    jobs: int | None = None
    scheduler: str | None = None
    progress: LabelledProgress | None = None
    results: dict[str, SweepData] = field(default_factory=dict)  # by the name of the folder

    def sweep(self, name: str, world: Any, agents: Any = None, **options: Any) -> SweepData:
        options.setdefault("seeds", self.size.seeds)
        if name not in self.results:
            self.results[name] = sweep(
                world,
                agents,
                out=self.folder / "sweeps" / name,
                jobs=self.jobs,
                scheduler=self.scheduler,
                progress=self.progress and partial(self.progress, name),
                **options,
            )
        if outdated := ", ".join(sorted(self.results[name].plan.outdated)):
            raise InputError(
                f"out: {self.folder} was begun with other defaults of {outdated}. "
                "Its report and its sweeps still open. Choose another folder for a new report."
            )
        return self.results[name]

    def tune(self, name: str, methods: Any, **options: Any) -> TuningResult:
        options |= {"jobs": self.jobs, "scheduler": self.scheduler, "progress": self.progress}
        return tune(methods=methods, out=self.folder / "tuning" / name, **options)

    def changed(self, change: Variant, world: str, agents: Any, **options: Any) -> SweepData:
        """Runs with the printed parameters but for one change."""
        options |= {"preset": "paper", **change.choices}
        return self.sweep(f"{world}-{change.name}", world, agents, **options)

    def learning(self, world: str) -> SweepData:
        """The runs of Table 2 or 4, which their figures share."""
        return self.sweep(
            world,
            world,
            (*printed.AGENTS, *OURS),
            vary={"preset": PRESETS},
            episodes=printed.EPISODES,
            windows=map(window_to, printed.MARKS),
        )


def window_to(episode: int) -> tuple[int, int]:
    """The episodes whose mean is the result "at" this one."""
    return max(episode - WINDOW + 1, 1), episode
