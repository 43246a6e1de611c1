"""simple_rl's and simpleoptions' agents on one of our grids.

Both get the world as a look-up table and write no logs, so what is timed is their learner.
"""

import random
import warnings
from contextlib import redirect_stdout
from io import StringIO
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np

from askac_core.worlds.cells import WALL
from askac_core.worlds.grid import GridWorld
from benchmarks.harness import seconds_each
from benchmarks.plain_loop import ALPHA, EPSILON, GAMMA, move_table

STEPS = 50_000
ACTIONS = [0, 1, 2, 3]


def simple_rl_seconds(world: GridWorld) -> float:
    # On import it asks matplotlib for a window, which a server does not have.
    with (
        patch("matplotlib.use"),
        redirect_stdout(StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        from simple_rl.agents import QLearningAgent
        from simple_rl.mdp import MDP, State

    moves = move_table(world)
    states = [State(state, is_terminal=state in world.goals) for state in range(world.size)]
    mdp = MDP(
        ACTIONS,
        lambda state, action: states[moves[state.data][action][0]],
        lambda state, action, _: moves[state.data][action][1],
        states[world.starts[0]],
    )

    def learn() -> int:
        agent = QLearningAgent(ACTIONS, alpha=ALPHA, gamma=GAMMA, epsilon=EPSILON)
        reward, state = 0.0, mdp.get_curr_state()
        for _ in range(STEPS):
            reward, state = mdp.execute_agent_action(agent.act(state, reward))
            if state.is_terminal():
                agent.act(state, reward)
                agent.end_of_episode()
                mdp.reset()
                reward, state = 0.0, mdp.get_curr_state()
        return STEPS

    return seconds_each(learn, warm_up=False)


def simpleoptions_seconds(world: GridWorld, with_options: bool = False) -> float:
    """With options, each room has a ready-made one to each of its doors."""
    from simpleoptions import BaseEnvironment, BaseOption, OptionAgent, PrimitiveOption

    moves, goals = move_table(world), set(world.goals.tolist())
    floor = set(np.flatnonzero(world.cells != WALL).tolist())

    class Grid(BaseEnvironment):
        def reset(self, state: Any = None) -> int:
            self.current_state = int(world.starts[0])
            return self.current_state

        def step(self, action: int, state: Any = None) -> tuple[int, float, bool, dict]:
            self.current_state, reward, done = moves[self.current_state][action]
            return self.current_state, reward, done, {}

        def get_state_space(self) -> set[int]:
            return floor

        def get_available_actions(self, state: Any = None) -> list[int]:
            return ACTIONS

        def is_state_terminal(self, state: Any = None) -> bool:
            return state in goals

        render = close = get_action_space = get_initial_states = get_successors = None  # not used

    class ToDoor(BaseOption):
        def __init__(self, door: int, actions: dict[int, int]) -> None:
            self.door, self.parts = door, {state: primitives[a] for state, a in actions.items()}

        def initiation(self, state: int) -> bool:
            return state in self.parts

        def policy(self, state: int, test: bool = False) -> Any:
            return self.parts[state]

        def termination(self, state: int) -> bool:
            return state not in self.parts

        def __hash__(self) -> int:
            return self.door

    env = Grid()
    primitives = [PrimitiveOption(action, env) for action in ACTIONS]
    doors = _door_policies(world, floor - goals) if with_options else {}
    env.set_options([*primitives, *(ToDoor(*door) for door in doors.items())])

    def learn() -> int:
        agent = OptionAgent(env, None, EPSILON, ALPHA, ALPHA, GAMMA, rng=random.Random(0))
        agent.run_agent(num_epochs=1, epoch_length=STEPS, verbose_logging=False)
        return STEPS

    return seconds_each(learn, warm_up=False)


def _door_policies(world: GridWorld, floor: set[int]) -> dict[int, dict[int, int]]:
    """For each door, the action towards it at each state of the rooms beside it."""
    ends, doors = world.moves["to"].tolist(), set(world.doorways.tolist())
    graph = nx.Graph((state, end) for state in floor for end in ends[state] if end in floor)
    policies = {}
    for door in doors:
        paths = nx.shortest_path(graph.subgraph(floor - doors | {door}), target=door)
        policies[door] = {at: ends[at].index(path[1]) for at, path in paths.items() if at != door}
    return policies
