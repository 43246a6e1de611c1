"""Making the runs that a sweep lacks. Python, the command line and the page all come here."""

from concurrent.futures import BrokenExecutor
from contextlib import closing
from itertools import takewhile
from typing import BinaryIO

import numpy as np

from askac_core.agents import plugins
from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.runs import Progress
from askac_core.experiments.sweeps import workers
from askac_core.experiments.sweeps.cluster import on_cluster
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.folder import SweepFolder, copies_of
from askac_core.worlds.base import World

BACKGROUND_NICENESS = 5
_FRUITLESS_ATTEMPTS = 3


def carry_out(
    folder: SweepFolder,
    world: World,
    jobs: int,
    scheduler: str | None = None,
    progress: Progress | None = None,
    background: bool = False,
) -> None:
    """Do the runs that a prepared folder lacks, until all are done or the sweep is cancelled.

    This process is one of the jobs, unless it has other work and the sweep is in the `background`.
    """
    plan = folder.plan()
    task = workers.Task(
        workers.packed(world),
        plugins.bundle(plan.methods),
        np.array(plan.bin_ends),
        None if scheduler else folder,
    )
    report = progress or (lambda done, total: None)

    def so_far() -> SweepData:
        return SweepData(plan, folder.records(plan))

    def records_of(pending: list[int]) -> workers.Records:
        wanted = takewhile(lambda _: not folder.cancelled, pending)
        runs = ((run, plan.params_of(run)) for run in wanted)
        if scheduler:
            return on_cluster(task, runs, scheduler)
        if background:
            return workers.on_cores(task, runs, len(pending), jobs, BACKGROUND_NICENESS, None)
        if jobs > 1 and task.packed_world:
            return workers.on_cores(task, runs, len(pending), jobs - 1, 0, world)
        return (task.perform(run, world) for run in runs)

    def attempt(pending: list[int], log: BinaryIO) -> None:
        done, alike = plan.size - len(pending), plan.alike(pending, world)
        with closing(records_of(list(alike))) as records:
            for record in filter(None, records):
                copies = copies_of(record, alike)
                with files.writing_to(folder.path):
                    log.writelines(copies)
                    log.flush()
                done += len(copies)
                report(done, plan.size)

    with folder.appending(plan) as log:
        try:
            report(so_far().done, plan.size)
            fruitless = 0
            while (pending := so_far().pending) and not folder.cancelled:
                try:
                    attempt(pending, log)
                except BrokenExecutor as error:  # a worker died; the next attempt has new ones
                    fruitless = fruitless + 1 if so_far().pending == pending else 0
                    if fruitless == _FRUITLESS_ATTEMPTS:
                        raise InputError(
                            "The sweep's workers keep dying, perhaps for lack of memory. Finished "
                            f"runs are kept; resume with fewer jobs. {error}"
                        ) from error
        finally:
            with files.writing_to(folder.path):
                files.write_csv(folder.path / "runs.csv", so_far().runs)
