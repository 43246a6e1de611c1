"""Changes to the printed parameters, which test the reasons for a difference from the paper."""

from typing import Any, NamedTuple

from askac_core.agents.catalog import LABELS
from askac_core.agents.recipe import both_presets
from askac_core.experiments.paper.cells import PRESETS, Row, Table
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.params import SETTINGS


class Change(NamedTuple):
    name: str  # of its line in a table, and in the folder of its sweep
    choices: dict[str, Any]

    @property
    def label(self) -> str:
        settings = (
            f"{SETTINGS[name].symbol or name} = {f'{at:.5g}' if isinstance(at, float) else at}"
            for name, at in self.choices.items()
        )
        return f"but {', '.join(settings)}"


ENOUGH_TRAINING = Change("trained", {"subpolicy_episodes": 10_000})
_BY_DECISION = Change("discount", {"discount": "decision"})
_TRAINED_BY_DECISION = Change("trained-discount", ENOUGH_TRAINING.choices | _BY_DECISION.choices)
_ALGORITHM_2 = Change("update", {"complex_value": "update", "phi": 0.05})
# The reading that Fig. 17's rewards suggest, with a complex that starts at its first part's Q.
_ONE_REWARD = Change(
    "one-reward",
    _TRAINED_BY_DECISION.choices | {"skill_reward": "last", "complex_value": "update", "phi": 0.0},
)


def changes_in(world: str) -> list[Change]:
    """Our γ and τ, and other values for what the paper leaves unsaid."""
    ours, theirs = both_presets(world)
    changes = [
        Change(name, {name: getattr(ours, name)})
        for name in ("gamma", "temperature")
        if getattr(ours, name) != getattr(theirs, name)
    ]
    if theirs.epsilon == 1:
        changes.append(Change("epsilon", {"epsilon": 0.2}))
    changes += [Change("rho", {"rho": 0.5}), _ALGORITHM_2]
    return [*changes, _BY_DECISION, _TRAINED_BY_DECISION, _ONE_REWARD]


def probe_table(name: str, world: str, changes: list[Change], rows: list[Row]) -> Table:
    """ASKA's and ASKAC's cells of these rows, which have a line for each change, turned round."""
    cells = [cell for row in rows for cell in row.cells if cell]
    return Table(
        f"{name}-one-change",
        f"What explains a gap? The printed parameters in {world}, changed",
        [f"{row.title}, {row.detail}" for row in rows],
        {"paper": PRESETS["paper"]} | {change.name: change.label for change in changes},
        [Row(LABELS[agent], "", [c for c in cells if c.agent == agent]) for agent in PROPOSED],
        is_probe=True,
    )
