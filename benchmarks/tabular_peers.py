"""simple_rl's and simpleoptions' agents on one of our grids.

Both get the world as a look-up table and write no logs, so what is timed is their learner.
"""

import random
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np

from askac_core.skills.option import Option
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


def simpleoptions_grid(world: GridWorld) -> Any:
    """The world as an environment of simpleoptions, with its actions as options."""
    from simpleoptions import BaseEnvironment, PrimitiveOption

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

        def get_action_space(self) -> list[int]:
            return ACTIONS

        def get_available_actions(self, state: Any = None) -> list[int]:
            return ACTIONS

        def is_state_terminal(self, state: Any = None) -> bool:
            return state in goals

        def get_initial_states(self) -> list[int]:
            return world.starts.tolist()

        def get_successors(self, state: Any = None, actions: Any = None) -> list[int]:
            return [moves[state][action][0] for action in actions or ACTIONS]

        def generate_interaction_graph(self, directed: bool = True) -> nx.Graph:
            """Without the loops at walls, which would make its Laplacian another than ours."""
            ends = ((at, end) for at in sorted(floor) for end in self.get_successors(at))
            return nx.Graph(pair for pair in ends if pair[0] != pair[1])

        render = close = None  # not used

    env = Grid()
    env.options = [PrimitiveOption(action, env) for action in ACTIONS]  # its eigenoptions ask here
    env.set_options(env.options)
    return env


def simpleoptions_eigenoptions(world: GridWorld, vectors: int) -> list[Any]:
    from simpleoptions.implementations import EigenoptionGenerator

    with redirect_stderr(StringIO()):  # its progress bar
        return EigenoptionGenerator(vectors, 0.9).generate_options(simpleoptions_grid(world))


def simpleoptions_seconds(
    world: GridWorld, options: Sequence[Option] = (), steps: int = STEPS
) -> float:
    """Seconds for a step of its macro-Q and intra-option learning, with these options given."""
    from simpleoptions import BaseOption, OptionAgent

    env = simpleoptions_grid(world)
    primitives = {option.action: option for option in env.options}

    class ReadyMade(BaseOption):
        def __init__(self, option: Option) -> None:
            self.starts, self.ends = option.starts, option.ends
            self.actions = {state: primitives[option.action(state)] for state in option.policy}

        def initiation(self, state: int) -> bool:
            return state in self.starts

        def policy(self, state: int, test: bool = False) -> Any:
            return self.actions[state]

        def termination(self, state: int) -> bool:
            return state in self.ends or state not in self.actions

        __hash__ = object.__hash__

    env.set_options([*primitives.values(), *map(ReadyMade, options)])

    def learn() -> int:
        agent = OptionAgent(env, None, EPSILON, ALPHA, ALPHA, GAMMA, rng=random.Random(0))
        agent.run_agent(num_epochs=1, epoch_length=steps, verbose_logging=False)
        return steps

    return seconds_each(learn, warm_up=False)


def door_options(world: GridWorld) -> list[Option]:
    """For each door, the option that leads to it from the rooms beside it."""
    floor = set(np.flatnonzero(world.cells != WALL).tolist()) - set(world.goals.tolist())
    ends, doors = world.moves["to"].tolist(), set(world.doorways.tolist())
    graph = nx.Graph((state, end) for state in floor for end in ends[state] if end in floor)
    options = []
    for door in doors:
        paths = nx.shortest_path(graph.subgraph(floor - doors | {door}), target=door)
        policy = {at: ends[at].index(path[1]) for at, path in paths.items() if at != door}
        options.append(Option(policy, ends={door}))
    return options
