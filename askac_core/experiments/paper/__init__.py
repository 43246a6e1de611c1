"""The paper's tables and figures, run again and set beside its numbers in one report."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from pydantic import BaseModel, ValidationError

from askac_core.errors import InputError
from askac_core.experiments import files
from askac_core.experiments.paper import comparisons, report, robustness, structure, tables
from askac_core.experiments.paper.cells import Part
from askac_core.experiments.paper.curves import learning_curves
from askac_core.experiments.paper.sweep_cache import FULL, QUICK, SweepCache
from askac_core.experiments.tuning import LabelledProgress

PARTS: dict[str, tuple[str, Callable[[SweepCache], Part]]] = {
    "table-2": ("Table 2: rooms", tables.table_2),
    "table-3": ("Table 3: collisions", tables.table_3),
    "table-4": ("Table 4: Taxi", tables.table_4),
    "figure-5": ("Figure 5: communities", structure.figure_5),
    "figure-9": ("Figure 9: two rooms", partial(learning_curves, "figure-9", "two-rooms")),
    "figure-10": ("Figure 10: four rooms", partial(learning_curves, "figure-10", "four-rooms")),
    "figure-11": ("Figure 11: six rooms", partial(learning_curves, "figure-11", "six-rooms")),
    "figure-14": ("Figure 14: Taxi", partial(learning_curves, "figure-14", "taxi")),
    "figure-16": ("Figure 16: dendrograms", structure.figure_16),
    "figure-17": ("Figure 17: robustness", robustness.figure_17),
    "contest": ("Every agent, tuned alike", comparisons.contest),
    "ablation": ("What each part buys", comparisons.ablation),
    "transfer": ("Transfer between tasks", comparisons.transfer),
}
REPORT_FILE = "report.html"
_CONTENTS_FILE = "reproduction.json"
_FORMAT = 1


class _Contents(BaseModel):
    """What a folder's report holds, so that adding a part to it loses no other."""

    format: int = _FORMAT
    quick: bool
    parts: list[str] = []


def reproduce(
    out: str | PathLike[str],
    quick: bool = False,
    only: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: LabelledProgress | None = None,
    seeds: int | None = None,
) -> Path:
    """Write the report and its CSV files in `out`, and return the report's path.

    The same call again does only the runs that are missing. `only` names some of PARTS, with
    commas; those already in the folder's report stay in it. The report is written again as each
    new part is finished. `seeds` replaces the paper's number of seeds, or the quick report's.
    `jobs` and `scheduler` are those of `askac.sweep`.
    """
    wanted = list(PARTS) if only is None else [_part_named(word) for word in only.split(",")]
    folder, size = Path(out).expanduser(), QUICK if quick else FULL
    if seeds is not None:
        if seeds < 1:
            raise InputError(f"seeds must be at least 1, not {seeds}.")
        size = replace(size, seeds=seeds, robustness_seeds=seeds)
    contents = _claim(folder, quick)
    sweeps = SweepCache(folder, size, jobs, scheduler, progress)
    sections, earlier = {}, len(contents.parts)
    for count, name in enumerate(dict.fromkeys(contents.parts + wanted), 1):
        title, make = PARTS[name]
        sections[name] = report.Section(name, title, make(sweeps))
        if count < earlier:
            continue
        contents.parts = [part for part in PARTS if part in sections]
        in_order = [sections[part] for part in contents.parts]
        for section in in_order:
            for file_name, content in section.files.items():
                files.write(folder / file_name, content)
        files.write(folder / REPORT_FILE, report.html(in_order, sweeps, quick))
        files.write(folder / _CONTENTS_FILE, files.json_bytes(contents.model_dump()))
    return folder / REPORT_FILE


def _part_named(word: str) -> str:
    """The part that people mean by "table-2", "Table 2", "fig17" or "Fig. 17"."""
    name = re.sub(r"^fig(ure)?", "figure", word.strip().lower())
    name = re.sub(r"[\s._-]*(\d+)$", r"-\1", name)
    if name not in PARTS:
        raise InputError(f"only must be one of {', '.join(PARTS)}, not {word!r}.")
    return name


def _claim(folder: Path, quick: bool) -> _Contents:
    """Read or begin the folder's list of parts. Refuses a folder that holds anything else."""
    path = folder / _CONTENTS_FILE
    with files.writing_to(folder):
        if not path.exists():
            files.require_unused(folder)
            ours = (REPORT_FILE, *(f"{name}*.csv" for name in PARTS))
            if taken := [file.name for pattern in ours for file in folder.glob(pattern)]:
                raise InputError(f"out: {folder} holds {taken[0]} already. Choose another folder.")
            files.write(path, files.json_bytes(_Contents(quick=quick).model_dump()))
        stored = path.read_bytes()
    try:
        contents = _Contents.model_validate_json(stored)
    except ValidationError:
        raise InputError(f"out: {path} is damaged. Choose another folder.") from None
    if contents.format > _FORMAT or not set(contents.parts) <= PARTS.keys():
        raise InputError(f"The report in {folder} has a newer format. Upgrade to add to it.")
    if contents.quick != quick:
        kind, how = ("quick", "Add") if contents.quick else ("full", "Leave out")
        raise InputError(
            f"out: {folder} holds a {kind} report. {how} --quick to resume it, or choose another "
            "folder."
        )
    return contents
