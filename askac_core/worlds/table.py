"""Worlds whose every move is known: grids, Taxi, Hanoi, graphs and logs. They can have tasks."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError, whole_number
from askac_core.worlds.base import FAILURE, GOING, SUCCESS, DiscreteWorld, Simulation
from askac_core.worlds.moves import CHANCE, RANDOM, simulate_table

STEP_REWARD, GOAL_REWARD = -1.0, 1000.0
USUAL_MAX_STEPS = 10_000
PAPER_DEFAULTS = {
    "gamma": 0.9,
    "alpha": 0.05,
    "epsilon": 0.2,
    "epsilon_decay": 0.9995,
    "temperature": 0.3,
}
TRANSITION = np.dtype(
    [
        ("state", np.int32),
        ("action", np.int32),
        ("next_state", np.int32),
        ("count", np.int64),  # in proportion to its probability
        ("terminal", np.bool_),
    ]
)
_COUNTS_OF_A_RANDOM_MOVE = 1000


def usual_defaults(states: int, shortest_path: float | None) -> dict[str, Any]:
    """The parameters that suit a world in which a step costs 1 and the goal pays 1,000."""
    return {
        "gamma": max(0.99, 1 - 0.6 / (shortest_path or 1)),
        "reward_scale": GOAL_REWARD,
        "max_steps": max(USUAL_MAX_STEPS, 20 * states),
    }


def links_between(sources: NDArray[Any], targets: NDArray[Any], size: int) -> Any:
    """A sparse matrix of which state can follow which."""
    from scipy.sparse import csr_array  # slow to import, and most runs do without it

    return csr_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))


def steps_from(sources: Any, links: Any) -> NDArray[np.float64]:
    """Steps from the nearest source to each state: infinite where there is no path."""
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(links, indices=sources, unweighted=True, min_only=True)


class TableWorld(DiscreteWorld):
    """A world that is a table of moves by state and action. It is never changed once made."""

    states: int
    moves: NDArray[Any]  # MOVE
    chances: NDArray[Any] = np.zeros(0, CHANCE)
    allowed: NDArray[np.bool_] = np.zeros((0, 0), bool)  # by state and action, if it is `masked`
    starts: NDArray[Any]
    goals: NDArray[Any]
    paper_defaults = PAPER_DEFAULTS
    step_reward = STEP_REWARD  # what the move into a goal pays once that is no longer the goal
    can_slip = False
    _original: Self | None = None  # of a world that has been given a task

    def simulate(self, seed: int, slip: float = 0.0) -> Simulation:
        if not self.can_slip:
            self.refuse_slip(slip)
        return simulate_table(self.moves, self.chances, self.allowed, self.starts, seed, slip)

    @cached_property
    def reachable(self) -> int:
        moves = self._transitions()
        reached = np.isfinite(steps_from(self.starts, self._links(moves)))
        reached[moves["next_state"][reached[moves["state"]]]] = True
        return int(reached.sum())

    def transitions(self) -> NDArray[Any]:
        """TRANSITION rows for every move that an agent could make if the world had no goal."""
        without_goal = self.with_task(None, None)
        moves = without_goal._transitions()
        reached = np.isfinite(steps_from(without_goal.starts, self._links(moves)))
        return moves[reached[moves["state"]]]

    @property
    def task_defaults(self) -> dict[str, Any]:
        """The parameters that replace `defaults` in a run with tasks."""
        return {}

    def task_states(self) -> NDArray[Any]:
        return (self._original or self)._task_states

    def draw_tasks(self, count: int, seed: int) -> list[tuple[int, int]]:
        random = np.random.default_rng([seed, *b"tasks"])
        original, starts = self._original or self, self.task_states()
        if len(starts) < 2:
            raise InputError(f"{self.name} cannot have tasks: no move leads to another state.")
        tasks: list[tuple[int, int]] = []
        while len(tasks) < count:
            start = int(random.choice(starts))
            goals = original._task_goals(start)
            if len(others := goals[goals != start]):
                tasks.append((start, int(random.choice(others))))
        return tasks

    def with_task(self, start: int | None, goal: int | None) -> Self:
        start, goal = self._checked(start), self._checked(goal)
        if start == goal is not None:
            raise InputError(f"A task cannot start at its goal, {self.state_name(goal)}.")
        original = self._original or self
        world = copy(original)
        world._original, world.optimal_steps = original, None
        vars(world).pop("reachable", None)
        options = original.source.options | {"task": [start, goal]}
        world.source = original.source.model_copy(update={"options": options})
        starts = self.task_states() if start is None else np.array([start])
        world.starts = starts[starts != goal]
        world.goals = np.array([] if goal is None else [goal], int)
        world._set_task(start, goal)
        return world

    def with_ends(self, start: int, goal: int) -> Self:
        """Like `with_task`, but these become the world's own start and goal."""
        world = self.with_task(start, goal)
        options = dict(world.source.options)
        options["ends"] = options.pop("task")
        world.source, world._original = world.source.model_copy(update={"options": options}), None
        vars(world).pop("_task_states", None)
        return world

    def without_task(self) -> Self:
        return self._original or self

    def _checked(self, state: int | None) -> int | None:
        if state is not None and not 0 <= (state := whole_number("A state", state)) < self.size:
            raise self._no_state(state)
        return state

    def _set_task(self, start: int | None, goal: int | None) -> None:
        """Make the moves of this new copy agree with its `starts` and `goals`."""
        scale = self.defaults["reward_scale"]
        self.moves, self.chances = self.moves.copy(), self.chances.copy()
        for table in (self.moves, self.chances):
            former = table["ending"] == SUCCESS
            is_stuck = self._dead_ends[table["to"][former]]
            table["reward"][former] = np.where(is_stuck, -scale, self.step_reward)
            table["ending"][former] = np.where(is_stuck, FAILURE, GOING)
            if goal is not None:
                won = (table["to"] == goal) & (table["ending"] != RANDOM)
                table["reward"][won], table["ending"][won] = scale, SUCCESS
        if goal is not None:
            self.optimal_steps = self._mean_shortest_path()

    @property
    def _dead_ends(self) -> NDArray[np.bool_]:
        """By state, whether nothing is known to lead on from it."""
        return np.zeros(self.size, bool)

    @cached_property
    def _task_states(self) -> NDArray[Any]:
        return self._find_task_states()

    def _find_task_states(self) -> NDArray[Any]:
        return np.flatnonzero(np.isfinite(steps_from(self.starts, self._links_with_no_goal)))

    def _task_goals(self, start: int) -> NDArray[Any]:
        """The states from which a random task with this start draws its goal."""
        return np.flatnonzero(np.isfinite(steps_from(start, self._links_with_no_goal)))

    @cached_property
    def _links_with_no_goal(self) -> Any:
        return self._links(self.with_task(self.starts[0], None)._transitions())

    def _mean_shortest_path(self) -> float:
        """Steps to a goal, averaged over the starts. Refuses a start that has no way there."""
        steps = self._steps_to_goal()[self.starts]
        if np.isinf(steps).any():
            raise self._unreachable(self.starts[steps.argmax()])
        return float(steps.mean())

    def _unreachable(self, start: int) -> InputError:
        return InputError(
            f"The goal is unreachable: no path leads from {self.state_name(start)} "
            f"to {self.state_name(self.goals[0])}."
        )

    def _steps_to_goal(self) -> NDArray[np.float64]:
        moves, endings = self._outcomes()
        last = np.unique(moves["state"][endings == SUCCESS])
        return 1 + steps_from(last, self._links(moves).T)

    def _transitions(self) -> NDArray[Any]:
        return self._outcomes()[0]

    def _outcomes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """TRANSITION rows of the allowed moves, and the ending of each."""
        available = self.allowed if self.masked else np.ones(self.moves.shape, bool)
        pairs = np.flatnonzero(available & ~self._dead_ends[:, None])
        moves = self.moves.ravel()[pairs]
        is_random, up_to = moves["ending"] == RANDOM, self.chances["up_to"]
        # Chances lie in the order of their moves, and each move's last is up to 1.
        of_chance = pairs[is_random][np.cumsum(up_to == 1) - (up_to == 1)]
        shares = np.diff(up_to, prepend=0) % 1
        rows = np.zeros(len(pairs) - is_random.sum() + len(up_to), TRANSITION)
        endings = np.append(moves["ending"][~is_random], self.chances["ending"])
        pairs = np.append(pairs[~is_random], of_chance)
        rows["state"], rows["action"] = np.divmod(pairs, len(self.actions))
        rows["next_state"] = np.append(moves["to"][~is_random], self.chances["to"])
        rows["count"], rows["terminal"] = 1, endings != GOING
        rows["count"][len(rows) - len(up_to) :] = np.ceil(shares * _COUNTS_OF_A_RANDOM_MOVE)
        return rows, endings

    def _links(self, transitions: NDArray[Any]) -> Any:
        """A sparse matrix of the moves after which an episode goes on."""
        going = ~transitions["terminal"]
        return links_between(
            transitions["state"][going], transitions["next_state"][going], self.size
        )
