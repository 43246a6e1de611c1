"""Agents, sessions, sweeps and plug-ins in the worlds that are not grids."""

import json
import subprocess
import sys
from importlib.util import find_spec

import gymnasium
import networkx as nx
import numpy as np
import pytest

import askac_core as askac

needs_minigrid = pytest.mark.skipif(not find_spec("minigrid"), reason="needs minigrid")


@needs_minigrid
@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("askac-plus", "FourRooms"),
        ("askac-plus", "DoorKey-8x8"),
        ("askac-plus", "MultiRoom-N4-S5"),
        ("askac-plus", "KeyCorridorS3R1"),
        ("askac", "FourRooms"),
        ("askac", "DoorKey-6x6"),
    ],
)
def test_minigrid_is_solved_by_its_shortest_path(agent, name):
    summary = askac.run(f"gym:MiniGrid-{name}-v0", agent).summary
    assert summary["final_success"] == 1
    assert summary["final_steps"] <= summary["optimal_steps"] * (1.1 if agent == "askac" else 1)


@needs_minigrid
def test_random_tasks_are_not_cut_short_by_minigrids_time_limit():
    result = askac.run("gym:MiniGrid-FourRooms-v0", tasks=3, episodes=10)
    assert result.episodes["success"].mean() > 0.8


@needs_minigrid
def test_the_key_and_the_door_become_subgoals():
    graph = askac.run("gym:MiniGrid-DoorKey-6x6-v0").graph()
    stages = {state: observation[3] for state, observation in graph.nodes(data="observation")}
    borders = {
        frozenset((stages[u], stages[v]))
        for u, v in graph.edges
        if graph.nodes[u]["subgoal"] or graph.nodes[v]["subgoal"]
    }
    assert {stages[0], ("carried", "locked")} in borders
    assert {("carried", "locked"), ("carried", "open")} in borders


@pytest.mark.parametrize(("agent", "disks"), [("askac", 5), ("askac-plus", 8)])
def test_hanoi_is_solved(agent, disks):
    assert askac.run(f"hanoi-{disks}", agent).episodes["steps"][-10:].min() == 2**disks - 1


class Strict(gymnasium.Wrapper):
    """Hanoi, seen as a dictionary of pegs, which raises at an illegal move."""

    def __init__(self):
        super().__init__(askac.make_env("hanoi-3"))
        self.observation_space, self.steps = gymnasium.spaces.Space(), 0

    def reset(self, **arguments):
        state, self.info = self.env.reset(**arguments)
        return {"pegs": self.env.world.state_name(state)}, self.info

    def step(self, action):
        assert self.info["action_mask"][action]
        self.steps += 1
        state, *outcome, self.info = self.env.step(action)
        return {"pegs": self.env.world.state_name(state)}, *outcome, self.info


def pegs(observation):
    return observation["pegs"]


@pytest.mark.parametrize("agent", ["askac", "askac-plus"])
def test_a_keyed_environment_gets_only_legal_moves_and_keeps_its_names(agent, tmp_path):
    world = askac.load_world(env := Strict(), state_key=pegs)
    env.steps = 0
    result = askac.run(world, agent, episodes=60, out=tmp_path / "run")
    assert env.steps == result.summary["total_steps"]  # so none was held back as forbidden
    assert (result.episodes["steps"][-10:].min(), result.summary["states"]) == (7, None)
    for run in (result, askac.load(tmp_path / "run")):
        graph = run.graph()
        named = nx.relabel_nodes(graph, dict(graph.nodes(data="observation")))
        assert nx.shortest_path_length(named, "AAA", "CCC") == 7


def test_a_keyed_environment_rewinds_and_numbers_its_states_as_before():
    world = askac.load_world(Strict(), state_key=pegs)
    session = askac.Session(world, episodes=30)
    session.seek(20)
    there = session.snapshot
    session.run()
    session.seek(20)
    assert session.snapshot == there
    session.run()
    assert session.snapshot == askac.run(world, episodes=30).snapshot


def test_a_graph_has_tasks_by_name():
    result = askac.run(nx.les_miserables_graph(), "askac-plus", tasks=[("Myriel", "Gavroche")])
    assert result.episodes["steps"][-1] == result.summary["tasks"][0]["optimal_steps"] == 2
    assert "Valjean" in dict(result.graph().nodes(data="observation")).values()


def test_a_task_in_a_graph_of_numbers_goes_by_their_names():
    result = askac.run(nx.path_graph([3, 0, 2, 1]), "askac-plus", tasks=[(3, 1)], episodes=20)
    assert result.episodes["steps"][-1] == 3


PLUGIN = """
import gymnasium
import askac_core as askac

class Walk(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Text(9), gymnasium.spaces.Discrete(2)

    def __init__(self, length=3):
        self.length = length

    def reset(self, *, seed=None, options=None):
        self.at = 0
        return "", {}

    def step(self, action):
        self.at = max(0, self.at + 2 * action - 1)
        return "x" * self.at, -1, self.at == self.length, False, {}

gymnasium.register("Walk-v0", entry_point=f"{__name__}:Walk")
askac.describe_env("Walk-v0", state_key=len, positions=lambda at: (at, 0), success="terminated")
"""


def test_a_plug_in_brings_an_environment_to_the_command_line(tmp_path):
    (tmp_path / "walk.py").write_text(PLUGIN)
    flags = ["--plugin", tmp_path / "walk.py", "--agent", "askac-plus", "--out", tmp_path / "run"]
    subprocess.run(
        [sys.executable, "-m", "askac_core", "run", "gym:Walk-v0?length=5", *flags], check=True
    )
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (summary["final_steps"], summary["final_success"]) == (5, 1)
    nodes = askac.load(tmp_path / "run").graph().nodes  # with no plug-in here
    assert np.array_equal([nodes[n]["pos"] for n in nodes], [(at, 0) for at in range(6)])
