"""One moment of a run, complete enough to be drawn without the learner."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

NODE = np.dtype(
    [
        ("state", np.int32),
        ("x", np.float32),  # NaN in a world with no map
        ("y", np.float32),
        ("community", np.int32),  # -1 before it has one
        ("subgoal", np.bool_),
        ("goal", np.bool_),
        ("entropy", np.float32),  # NaN where there is no skill
        ("value", np.float32),
        ("visits", np.int64),
    ]
)
# Undirected, with u < v. Only a connectivity graph has distance weights; `weight` is their mix.
EDGE = np.dtype(
    [
        ("u", np.int32),
        ("v", np.int32),
        ("transition", np.float32),
        ("distance", np.float32),
        ("weight", np.float32),
    ]
)
# An option is a skill or a complex. Its id is its row, and a dropped one keeps its row.
OPTION = np.dtype(
    [
        ("first", np.int32),  # the two parts of a complex; -1 in a skill
        ("second", np.int32),
        ("subgoal", np.int32),  # where it ends; -1 if that is unknown, or it has several ends
        ("size", np.int32),  # skills in it: the paper's hierarchy number
        ("alive", np.bool_),
        ("born_episode", np.int32),
        ("born_step", np.int64),
        ("uses", np.int64),
        ("level", np.int32),  # above 1 in a skill that chooses among parts; 0 in format 1
    ]
)


def option_name(option: int) -> str:
    return f"o{option}"


@dataclass(frozen=True)
class Moment:
    """A point between two actions, after all the learning that the first one caused.

    The action that ends an episode leads to step 0 of the next.
    """

    step: int  # actions since the run began
    episode: int  # counted from 1
    episode_step: int
    decisions: int  # so far in this episode
    reward: float  # so far in this episode


@dataclass(frozen=True, eq=False)
class Snapshot:
    moment: Moment
    state: int  # where the agent is, as a node of the graph
    observation: list[float]  # the same, as the world gave it
    stack: list[int]  # the running option, its running part, and so on down to a skill
    action: int  # the last one taken; -1 before the first
    nodes: NDArray[Any]  # NODE rows of the visited states, in order of state
    edges: NDArray[Any]  # EDGE rows
    options: NDArray[Any]  # OPTION rows
    facts: dict[str, float]  # modularity, training_steps, and whatever else the agent measures
    # The latest observations of this episode, or at its step 0 of the one before; oldest first.
    # A row holds a state, or the two components that are drawn.
    route: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    # Of the options that a discovery method returned or the user gave, while they are alive.
    names: dict[int, str] = field(default_factory=dict)
    parts: dict[int, list[int]] = field(default_factory=dict)  # that a skill chooses among
    # The states that this run has seen, in a world that numbers them as they come.
    state_keys: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))

    @property
    def counts(self) -> dict[str, int]:
        sizes, levels = (self.options[name][self.options["alive"]] for name in ("size", "level"))
        communities = self.nodes["community"]
        return {
            "communities": len(np.unique(communities[communities >= 0])),
            "subgoals": int(self.nodes["subgoal"].sum()),
            "skills": int((sizes == 1).sum()),
            "complexes": int((sizes > 1).sum()),
            "tree_height": int(np.maximum(sizes, levels).max(initial=0)),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and all(
            _same(mine, vars(other)[name]) for name, mine in vars(self).items()
        )


def _same(one: Any, other: Any) -> bool:
    # By bytes, so that NaN equals NaN.
    return one.tobytes() == other.tobytes() if isinstance(one, np.ndarray) else one == other
