"""A whole study, with its discovery.

Against simpleoptions, both sides do the same work on one core: in two rooms and in four rooms,
find 16 eigenoptions from the whole graph, then learn 5 tasks of 20,000 steps each with them and
without, by macro-Q and intra-option learning. simpleoptions gets the world as a look-up table and
writes no logs. Our time is that of `askac.sweep`, with its checks, measures and files.

The large study is five methods × three worlds × ten seeds × twenty tasks of 50 episodes, with the
graph given. It is timed by the wall clock on two cores, with compiled kernels on disk.
"""

import random
import time
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import askac_core as askac
from benchmarks.harness import Row, seconds_each, speedup

WORLDS = ("two-rooms", "four-rooms")
TASKS, BUDGET, VECTORS = 5, 20_000, 8
ALPHA, EPSILON, GAMMA = 0.5, 0.1, 0.99
LARGE = ("askac", "askac-plus", "louvain", "eigenoptions", "covering-options")


def measure() -> Iterator[Row]:
    ours = seconds_each(_ours)
    work = "A study of eigenoptions and Q-learning, with discovery"
    yield speedup(work, "simpleoptions", ours, lambda: seconds_each(_theirs, 1, False), 200)
    _large(seeds=1, tasks=2)
    started = time.perf_counter()
    _large(seeds=10, tasks=20)
    work = "Five methods × three worlds × ten seeds × twenty tasks, on two cores"
    yield Row(work, "", time.perf_counter() - started, 60, unit="s", at_most=True)


def _large(**size: int) -> None:
    worlds = ["four-rooms", "six-rooms", "taxi"]
    askac.sweep(worlds, LARGE, episodes=50, given_graph=True, jobs=2, **size)


def _ours() -> None:
    eigenoptions = {"agent": "eigenoptions", "goal_skill": False, "intra_option": True}
    askac.sweep(
        WORLDS,
        methods={"Eigenoptions": eigenoptions | {"eigenvectors": VECTORS}, "None": "q-learning"},
        **{"tasks": TASKS, "budget": BUDGET, "given_graph": True, "seeds": 1, "jobs": 1},
        **{"alpha": ALPHA, "epsilon": EPSILON, "epsilon_decay": 1, "gamma": GAMMA},
    )


def _theirs() -> None:
    from simpleoptions import OptionAgent, PrimitiveOption
    from simpleoptions.implementations.eigenoptions import EigenoptionGenerator

    for world in map(askac.load_world, WORLDS):
        env = _environment(world)
        with redirect_stderr(StringIO()):  # its progress bar
            # Its first vector is the constant one, which ours leaves out.
            found = EigenoptionGenerator(VECTORS + 1, 0.9).generate_options(env)[2:]
        primitives = [PrimitiveOption(action, env) for action in env.get_action_space()]
        for options in (found, []):
            for start, goal in world.draw_tasks(TASKS, 0):
                for copy in (env, *(option.env for option in options)):
                    copy.start, copy.goal = start, goal
                env.set_options([*primitives, *options])
                agent = OptionAgent(env, None, EPSILON, ALPHA, ALPHA, GAMMA, rng=random.Random(0))
                agent.run_agent(num_epochs=1, epoch_length=BUDGET, verbose_logging=False)


def _environment(world: Any) -> Any:
    from simpleoptions import BaseEnvironment

    moves = world.with_task(None, None).moves["to"].tolist()
    states, actions = set(world.task_states().tolist()), list(range(len(world.actions)))

    class Table(BaseEnvironment):
        start, goal = min(states), None
        options = property(BaseEnvironment.get_option_space)  # its eigenoptions ask for this

        def reset(self, state: Any = None) -> int:
            self.current_state = self.start
            return self.start

        def step(self, action: int, state: Any = None) -> tuple[int, float, bool, dict]:
            self.current_state = end = moves[self.current_state][action]
            return end, 1000.0 if end == self.goal else -1.0, end == self.goal, {}

        def get_successors(self, state: Any = None, actions: Any = None) -> list[Any]:
            # Its generator expects bare states for an action, and outcomes for none.
            if actions:
                return [moves[state][action] for action in actions]
            return [((end, -1.0), 1 / len(moves[state])) for end in moves[state]]

        def get_state_space(self) -> set[int]:
            return states

        def get_available_actions(self, state: Any = None) -> list[int]:
            return actions

        get_action_space = get_available_actions

        def get_initial_states(self) -> list[int]:
            return [self.start]

        def is_state_terminal(self, state: Any = None) -> bool:
            return state == self.goal

        render = close = None  # not used

    return Table()
