"""Making the runs that a sweep lacks. Python, the command line and the page all come here."""

from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile

from askac_core.agents import plugins
from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.runs import Progress
from askac_core.experiments.sweeps import workers
from askac_core.experiments.sweeps.cluster import on_cluster
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.folder import TABLE_FILE, SweepFolder
from askac_core.experiments.sweeps.plans import SweepPlan, Worlds
from askac_core.experiments.sweeps.records import Records
from askac_core.experiments.sweeps.resuming import runs_to_check
from askac_core.figures.tables import csv_bytes
from askac_core.session.checkpoints import learner_version

BACKGROUND_NICENESS = 5
_FRUITLESS_ATTEMPTS = 3


def run_sweep(
    folder: SweepFolder,
    plan: SweepPlan | None = None,
    worlds: Worlds | None = None,
    *,
    jobs: int,
    scheduler: str | None = None,
    progress: Progress | None = None,
    background: bool = False,
) -> SweepData:
    """Make the runs that a folder lacks, until all are done or the sweep is cancelled.

    Without a plan, the folder must be prepared. This process is one of the jobs, unless it has
    other work and the sweep is in the `background`.
    """
    report = progress or (lambda done, total: None)
    with folder.claimed(plan) as plan:
        plan.check_repeatable()
        worlds = plan.loaded_worlds(worlds)
        maker = _RunMaker(folder, plan, worlds, jobs, scheduler, background)
        before = SweepData(plan, folder.records(plan))
        done, alike = before.done, plan.alike(before.pending)
        report(done, plan.size)
        maker.make(runs_to_check(plan, before.pending, worlds), before.check_record)
        folder.write_plan(plan)

        def keep(record: Records) -> None:
            nonlocal done
            numbers = alike[record["run"].item()]
            with files.writing_to(folder.path):
                log.write(plan.layout.sealed(record, numbers))
                log.flush()
            done += len(numbers)
            report(done, plan.size)

        try:
            with folder.appending(plan) as log:
                maker.make(alike, keep)
        finally:
            after = SweepData(plan, folder.records(plan), worlds)
            files.write(folder.path / TABLE_FILE, csv_bytes(after.runs))
    return after


@dataclass
class _RunMaker:
    """Makes runs on this machine's cores or on a cluster."""

    folder: SweepFolder
    plan: SweepPlan
    worlds: Worlds
    jobs: int
    scheduler: str | None
    background: bool

    def make(self, runs: Iterable[int], take: Callable[[Records], None]) -> None:
        """Hand the record of each run to `take` as it ends. Workers that die are replaced."""
        missing, fruitless = dict.fromkeys(runs), 0
        while missing and not self.folder.cancelled:
            count = len(missing)
            try:
                with closing(self._start(list(missing))) as finished:
                    for record in finished:
                        if record is not None:
                            del missing[record["run"].item()]
                            take(record)
            except BrokenExecutor as error:
                fruitless = fruitless + 1 if len(missing) == count else 0
                if fruitless == _FRUITLESS_ATTEMPTS:
                    raise InputError(
                        "The sweep's workers keep dying, perhaps for lack of memory. Finished "
                        f"runs are kept; resume with fewer jobs. {error}"
                    ) from error

    def _start(self, runs: list[int]) -> workers.Finished:
        plan, folder = self.plan, None if self.scheduler else self.folder
        packed = {name: workers.packed(world) for name, world in self.worlds.items()}
        shared = plugins.bundle(plan.plugin_names), plan.layout, folder, learner_version()
        jobs = (
            workers.Job(run, plan.params_of(run), name, packed[name], *shared)
            for run in takewhile(lambda _: not self.folder.cancelled, runs)
            for name in [plan.world_name(run)]
        )
        if self.scheduler:
            if not all(packed.values()):
                raise InputError("scheduler: an environment that cannot be pickled cannot be sent.")
            return on_cluster(jobs, self.scheduler)
        if self.background:
            return workers.on_cores(jobs, len(runs), self.jobs, BACKGROUND_NICENESS, None)
        helpers = self.jobs - 1 if all(packed.values()) else 0
        return workers.on_cores(jobs, len(runs), helpers, 0, self.worlds)
