"""Changes to the printed parameters, which test the reasons for a difference from the paper."""

from typing import Any, NamedTuple

from askac_core.agents.catalog import LABELS
from askac_core.agents.recipe import both_presets
from askac_core.experiments.paper.cells import PRESETS, ResultRow, ResultTable
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.params import SETTINGS


class Variant(NamedTuple):
    """The printed parameters with some changed."""

    name: str  # of its line in a table, and in the folder of its sweep
    choices: dict[str, Any]

    @property
    def label(self) -> str:
        settings = (
            f"{SETTINGS[name].symbol or name} = {f'{at:.5g}' if isinstance(at, float) else at}"
            for name, at in self.choices.items()
        )
        return f"but {', '.join(settings)}"


ENOUGH_TRAINING = Variant("trained", {"subpolicy_episodes": 10_000})
_BY_DECISION = Variant("discount", {"discount": "decision"})
_TRAINED_BY_DECISION = Variant("trained-discount", ENOUGH_TRAINING.choices | _BY_DECISION.choices)
_ALGORITHM_2 = Variant("update", {"complex_value": "update", "phi": 0.05})
# The reading that Fig. 17's rewards suggest, with a complex that starts at its first part's Q.
_ONE_REWARD = Variant(
    "one-reward",
    _TRAINED_BY_DECISION.choices | {"skill_reward": "last", "complex_value": "update", "phi": 0.0},
)


def changes_in(world: str) -> list[Variant]:
    """The variants to try in a world: our γ and τ, and other values for what is not printed."""
    ours, theirs = both_presets(world)
    changes = [
        Variant(name, {name: getattr(ours, name)})
        for name in ("gamma", "temperature")
        if getattr(ours, name) != getattr(theirs, name)
    ]
    if theirs.epsilon == 1:  # the collision worlds, where values differ by tenths
        changes += [Variant("cold", {"temperature": 0.03}), Variant("epsilon", {"epsilon": 0.2})]
    changes += [Variant("rho", {"rho": 0.5}), _ALGORITHM_2]
    return [*changes, _BY_DECISION, _TRAINED_BY_DECISION, _ONE_REWARD]


def probe_table(
    name: str, world: str, changes: list[Variant], rows: list[ResultRow]
) -> ResultTable:
    """A table of ASKA and ASKAC with a line for each variant, and these rows as its columns."""
    cells = [cell for row in rows for cell in row.cells if cell]
    return ResultTable(
        f"{name}-one-change",
        f"What explains a gap? The printed parameters in {world}, changed",
        [f"{row.title}, {row.detail}" for row in rows],
        {"paper": PRESETS["paper"]} | {change.name: change.label for change in changes},
        [
            ResultRow(LABELS[agent], "", [c for c in cells if c.agent == agent])
            for agent in PROPOSED
        ],
        is_probe=True,
    )
