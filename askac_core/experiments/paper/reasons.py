"""Why a result differs from the paper's. A cause is named only where changing it was tried."""

from askac_core.experiments.paper.cells import PRESETS, Cell, Measured, Part
from askac_core.worlds.catalog import load_world

_CUT_SHORT = "These runs are shorter than the paper's."
_BELOW_OPTIMUM = (
    "The paper's value is below the shortest mean ride, {optimum:.2f} steps, so no agent can "
    "reach it from our starts."
)
_TESTED = "Tested: with {change}, at least half of this gap goes."
_OPEN = "The cause is open: no change that was tried takes away half of this gap."
_UNTESTED = "The cause is open: no change was tried here."


def reasons(part: Part, cell: Cell, line: str) -> list[str]:
    """Sentences on why a preset's result differs from the paper's; at least one if it does."""
    if line not in PRESETS or not cell.differs(line):
        return []
    tried = _changes_tried(part, cell, line)
    found = [
        _TESTED.format(change=change)
        for change, result in tried.items()
        if _closes_the_gap(cell, line, result)
    ]
    facts = [_CUT_SHORT] * part.cut_short + _below_optimum(cell)
    return facts + (found or [_OPEN if tried else _UNTESTED])


def _changes_tried(part: Part, cell: Cell, line: str) -> dict[str, Measured]:
    """The same result after each change. Those in the probes start from the printed parameters."""
    if line == "default":
        return {"the printed parameters in place of our defaults": cell.ours["paper"]}
    return {
        table.lines[other_line].removeprefix("but "): other.ours[other_line]
        for table in part.tables
        for other, other_line in table.entries()
        if other_line not in PRESETS and other.subject == cell.subject
    }


def _closes_the_gap(cell: Cell, line: str, changed: Measured) -> bool:
    """Whether the change moves the mean at least half way to the paper's, and not by chance."""
    assert cell.paper is not None
    ours = cell.ours[line]
    gap = min(max(ours.mean, cell.paper.low), cell.paper.high) - ours.mean
    apart = changed.low > ours.high or changed.high < ours.low
    return apart and (changed.mean - ours.mean) / gap >= 0.5


def _below_optimum(cell: Cell) -> list[str]:
    counts_steps = cell.agent == "q-learning" or cell.measure == "steps"
    if cell.world != "taxi" or not counts_steps or cell.paper is None:
        return []
    optimum = load_world(cell.world).optimal_steps or 0
    return [_BELOW_OPTIMUM.format(optimum=optimum)] * (cell.paper.high < optimum)
