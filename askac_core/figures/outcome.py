"""How well a run ended, in plain words, and what to try if it fell short."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

from askac_core.agents.catalog import LABELS, agents_for
from askac_core.figures.words import counted, number
from askac_core.params import SETTINGS, Params
from askac_core.record.history import History
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import World

Grade = Literal["solved", "slow", "unreliable", "failed", "unknown"]

_RELIABLE = 0.9  # of the last episodes succeed
_NEAR = 0.25  # above the shortest path
_LONGER = 5  # times as many episodes
_PLANNERS = ("askac-plus", "prioritized-sweeping")


@dataclass(frozen=True)
class NextStep:
    label: str  # for a button
    changes: dict[str, Any]  # to the parameters; another agent needs another run


@dataclass(frozen=True)
class Outcome:
    """Of the last tenth of the episodes. None stands for what cannot be known in this world."""

    grade: Grade
    text: str
    success: float | None = None  # the share of those episodes
    above_shortest: float | None = None  # of the successful ones: 0.1 is 10% more steps
    coverage: float | None = None  # the share of the world's states that were seen
    next_steps: tuple[NextStep, ...] = ()


def outcome(world: World, params: Params, history: History, snapshot: Snapshot) -> Outcome:
    """Judge a run as far as it has come."""
    episodes, seen = history.episodes, coverage(world, snapshot)
    sight = "" if seen is None else f" It saw {_percent(seen)} of the states."
    if not len(episodes):
        return Outcome("unknown", "No episode has ended yet.", coverage=seen)
    final = last_tenth(episodes)
    span = "the last episode" if len(final) == 1 else f"the last {len(final):,} episodes"
    if not world.knows_success:
        reward = number(final["reward"].mean())
        text = f"Success is unknown in this world. The mean reward was {reward} in {span}."
        return Outcome("unknown", text + sight, coverage=seen)

    steps, shortest = final["steps"][final["success"]], world.optimal_steps
    success = len(steps) / len(final)
    above = float(steps.mean() / shortest - 1) if len(steps) and shortest else None
    if not episodes["success"].any():
        text = f"It never succeeded in {counted(len(episodes), 'episode')}."
    elif not len(steps):
        text = f"It did not succeed in {span}, though it had before."
    else:
        how_often = "" if success == 1 else f"{len(steps):,} of "
        text = f"It succeeded in {how_often}{span}, in {number(steps.mean())} steps"
        text += "." if above is None else f": {_against_shortest(above, shortest or 0)}."
    grade = _grade(success, None if params.slip else above)  # slips lengthen even the best route
    advice = () if grade == "solved" else _next_steps(world, params)
    return Outcome(grade, text + sight, success, above, seen, advice)


def last_tenth(episodes: NDArray[Any]) -> NDArray[Any]:
    return episodes[-max(len(episodes) // 10, 1) :]


def coverage(world: World, snapshot: Snapshot) -> float | None:
    """The share that the agent has been in of the states that it could get to."""
    states = world.reachable or world.states
    return min(int((snapshot.nodes["visits"] > 0).sum()) / states, 1.0) if states else None


def _grade(success: float, above_shortest: float | None) -> Grade:
    if success < _RELIABLE:
        return "unreliable" if success else "failed"
    return "slow" if (above_shortest or 0) > _NEAR else "solved"


def _against_shortest(above: float, shortest: float) -> str:
    path = f"the shortest path of {number(shortest)}"
    if above >= 1:
        return f"{number(above + 1, 2)} times {path}"
    if above < 0:  # the starts are random, and these were near ones
        return f"the shortest path is {number(shortest)} on average"
    return f"{_percent(above)} above {path}" if above else "the shortest path"


def _percent(share: float) -> str:
    """Never rounded to none or to all."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def _next_steps(world: World, params: Params) -> tuple[NextStep, ...]:
    if params.max_steps < (world.optimal_steps or 0):
        limit = world.defaults["max_steps"]
        return (NextStep(f"Allow {limit:,} steps an episode", {"max_steps": limit}),)
    steps = []
    longer = min(params.episodes * _LONGER, int(SETTINGS["episodes"].le or 0))
    if longer > params.episodes:
        steps.append(NextStep(f"Run {longer:,} episodes", {"episodes": longer}))
    if params.agent not in _PLANNERS and (planner := _PLANNERS[0]) in agents_for(world):
        steps.append(NextStep(f"Try {LABELS[planner]}", {"agent": planner}))
    return tuple(steps)
