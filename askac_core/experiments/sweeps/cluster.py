"""A sweep's runs on a Dask cluster.

This talks to Dask itself. joblib's backend for it waits for ever once the scheduler is lost, and
does the work on the client if only one worker has joined.
"""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from importlib.util import find_spec
from itertools import islice

from askac_core.errors import InputError
from askac_core.experiments.sweeps.workers import Finished, Job

_CONNECT_SECONDS = 5
_MOST_UNDER_WAY = 2000


def on_cluster(jobs: Iterator[Job], address: str) -> Finished:
    """The record of each run, as soon as it ends. Dask itself redoes those of a lost worker."""
    if not find_spec("distributed"):
        raise InputError("scheduler needs Dask: pip install 'askac-workbench[dask]'")
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"scheduler: no Dask scheduler answers at {address}.") from None
    with client:
        if not client.run_on_scheduler(find_spec, "askac_core"):
            raise InputError("scheduler: install askac-workbench on the scheduler and its workers.")
        futures = (client.submit(job, pure=False) for job in jobs)
        under_way = as_completed(loop=client.loop, with_results=True)
        try:
            under_way.update(islice(futures, _MOST_UNDER_WAY))
            for _, record in under_way:
                if isinstance(record, CancelledError):  # Dask returns this one, and raises others
                    raise record
                yield record
                under_way.update(islice(futures, 1))
        except (CancelledError, KilledWorker, OSError, ImportError) as error:
            raise InputError(
                f"The cluster at {address} failed. Finished runs are kept. {error}"
            ) from error
