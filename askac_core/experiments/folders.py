"""Opening what `run` and `sweep` saved."""

from os import PathLike
from pathlib import Path

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.results import RunResult
from askac_core.experiments.sweep_folder import SweepFolder
from askac_core.experiments.sweep_result import SweepResult
from askac_core.session import archive


def load(path: str | PathLike[str]) -> RunResult | SweepResult:
    """The run or sweep in a folder, which may come from another machine. Nothing is run."""
    folder = Path(path).expanduser()
    if (folder / files.PLAN_FILE).is_file():
        return SweepResult.read(SweepFolder(folder))
    if (folder / archive.RUN_FILE).is_file():
        recording = archive.read(folder / archive.RUN_FILE)
        return RunResult(recording.recipe, recording.history, recording.last_snapshot)
    if not folder.exists():
        raise InputError(f"There is no folder {folder}.")
    raise InputError(
        f"{folder} is not a folder written by `askac run` or `askac sweep`: "
        f"it holds neither {archive.RUN_FILE} nor {files.PLAN_FILE}."
    )
