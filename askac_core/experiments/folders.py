"""Opening what `run` and `sweep` saved."""

import warnings
from os import PathLike
from pathlib import Path

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData
from askac_core.experiments.sweeps.folder import LOG_FILE, SweepFolder
from askac_core.figures.words import counted
from askac_core.session import archive


def load(path: str | PathLike[str]) -> RunData | SweepData:
    """The run or sweep in a folder, which may come from another machine. Nothing is run."""
    folder = Path(path).expanduser()
    if (folder / files.PLAN_FILE).is_file():
        sweep = SweepData.read(SweepFolder(folder))
        if sweep.damaged:
            warnings.warn(
                f"Damage to {folder / LOG_FILE} has cost {counted(sweep.damaged, 'run')}. "
                "Resume the sweep to make up for that.",
                stacklevel=3,
            )
        return sweep
    if (folder / archive.RUN_FILE).is_file():
        return RunData.of_recording(archive.read(folder / archive.RUN_FILE))
    if not folder.exists():
        raise InputError(f"There is no folder {folder}.")
    raise InputError(
        f"{folder} is not a folder written by `askac run` or `askac sweep`: "
        f"it holds neither {archive.RUN_FILE} nor {files.PLAN_FILE}."
    )
