"""Options as users write them, and skills that leave a run and come back."""

import zipfile
from io import BytesIO
from pathlib import Path

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core import InputError, Option
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.agents.saved_skills import Skills
from askac_core.worlds import edit

NORTH, WEST, SOUTH, EAST = range(4)
CORRIDOR = askac.load_world("S.......G\n")  # states 0 to 8
ONLY_THESE = {"subgoal_rule": "goal", "goal_skill": False}


def learned(world, **choices):
    learner = Recipe.make(world, **choices).learner()
    learner.advance()
    return learner


def discovered(world, *options, **choices):
    """The skills of an agent that is told the graph and whose method returns these options."""
    choices = {"agent": "aska", "given_graph": True, **ONLY_THESE} | choices
    return Recipe.make(world, discovery=lambda graph: options, **choices).learner().skills()


def rollout(env, index, start):
    """Where skill `index` ends, and in how many steps."""
    env.reset(seed=0, options={"state": start})
    observation, _, _, _, info = env.step(env.unwrapped.action_space.n + index)
    return observation, info["steps"]


def floor_graph(world):
    moves = world.transitions()
    return nx.Graph(moves[moves["state"] != moves["next_state"]][["state", "next_state"]].tolist())


def taken(option, **choices):
    """The states in which an agent that has only this option acts, the first time it takes it."""
    choices = {"agent": "aska", "frontier_episodes": 0, "epsilon": 0, **ONLY_THESE} | choices
    learner = Recipe.make(CORRIDOR, skills=[option], **choices).learner()
    learner.agent.flat.q[:] = -1
    table = learner.agent.repertoire.table
    table.entries["q"] = table.entries["option"]  # the option itself comes after its parts
    steps = [learner.trace()[0]]
    while not learner.deciding:
        steps.append(learner.trace()[0])
    return steps


@pytest.mark.parametrize(
    ("option", "states"),
    [
        (Option({0: EAST, 1: EAST}), [0, 1]),
        (Option(dict.fromkeys(range(8), EAST), ends={0, 3}), [0, 1, 2]),
        (Option(dict.fromkeys(range(5), EAST), starts={0}), [0, 1, 2, 3, 4]),
        (Option.sequence(Option({0: EAST}), Option({1: EAST, 2: EAST})), [0, 1, 2]),
    ],
)
def test_an_option_runs_alike_in_an_agent_and_in_the_wrapper(option, states):
    assert [step["state"] for step in taken(option)] == states
    env = askac.with_skills(askac.make_env(CORRIDOR), [option])
    assert rollout(env, 0, 0) == (states[-1] + 1, len(states))


def test_parts_nest_to_any_depth_and_show_in_the_call_stack():
    near, far = Option({0: EAST, 1: EAST}, name="near"), Option({2: EAST}, name="far")
    middle = Option({0: near, 1: near, 2: far}, name="middle")
    top = Option({0: middle, 1: middle, 2: middle, 3: EAST}, name="top")
    assert [step["options"] for step in taken(top)] == [[3, 2, 0], [3, 2, 0], [3, 2, 1], [3]]

    snapshot = Recipe.make(CORRIDOR, skills=[top]).learner().snapshot()
    assert snapshot.names == {0: "near", 1: "far", 2: "middle", 3: "top"}
    assert snapshot.parts == {2: [0, 1], 3: [2]}
    assert snapshot.counts["tree_height"] == 3


def test_an_option_that_never_ends_is_stopped():
    to_and_fro = Option({0: EAST, 1: WEST})
    assert len(taken(to_and_fro)) <= to_and_fro.most_steps + 10
    assert len(taken(to_and_fro, given_graph=True)) <= to_and_fro.most_steps
    env = askac.with_skills(askac.make_env(CORRIDOR), [to_and_fro])
    assert rollout(env, 0, 0)[1] == to_and_fro.most_steps == 30


def test_option_to_takes_shortest_paths_to_the_nearest_target():
    world = askac.load_world("four-rooms")
    graph, targets = floor_graph(world), set(world.doorways[:2].tolist())
    anywhere, from_start = skills = discovered(
        world, Option.to(targets), Option.to(targets, starts={26})
    )
    distances = nx.multi_source_dijkstra_path_length(graph, targets)
    assert anywhere.starts == set(graph) - targets
    assert (from_start.starts, len(from_start.policy)) == ({26}, distances[26])

    env = askac.with_skills(askac.make_env(world.with_task(26, None)), skills)
    for start in sorted(anywhere.starts)[::7]:
        end, steps = rollout(env, 0, start)
        assert (end in targets, steps) == (True, distances[start])
    assert rollout(env, 1, 26)[1] == distances[26]


def test_climbing_crosses_a_small_dip_and_stops_before_a_deep_one():
    # From 1: −0.5 + 0.9 × 2.5 > 0. From 3: −3 + 0.9 × 3.2 < 0.
    heights = dict(enumerate([0, 1, 0.5, 3, 0, 3.2, 2]))
    (option,) = discovered(CORRIDOR, Option.climbing(heights))
    assert option.policy == {0: EAST, 1: EAST, 2: EAST, 4: EAST, 6: WEST}
    assert option.ends == {3, 5}


def test_options_with_several_ends_are_coupled_by_where_they_end_from_here():
    def doors(graph):
        at = graph.nodes(data="community")
        inside = [{node for node in graph if at[node] == c} for c in set(dict(at).values())]
        return [Option.to(nodes, nx.node_boundary(graph, nodes) | {26}) for nodes in inside]

    result = askac.run("four-rooms", discovery=doors, entropy_threshold=3, episodes=60)
    graph = result.graph()
    couplings = [event for event in result.events if event.kind == "coupling"]
    assert couplings
    for coupling in couplings:
        singles = coupling.evidence["skills"]
        joint = singles["ends_at"][singles["option"].index(coupling.first)]
        assert joint in coupling.second_initiation and joint in graph


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Option({0: 7}), "takes action 7, but the actions are 0 to 3"),
        (lambda: Option({0: "east"}), "neither the number of an action nor an option"),
        (lambda: Option({99: 0}, name="far"), "'far' names 99, which is not a node"),
        (lambda: Option({0: EAST}, ends={99}), "names 99"),
        (lambda: Option({(0, 1): 0}), r"cannot hold \(0, 1\)"),
        (lambda: Option({0: EAST}, starts={1}), "starts in 1, but has no action there"),
        (lambda: Option({1: Option({0: EAST})}), "chooses a part in state 1"),
        (lambda: Option.to(set()), "would never end"),
        (lambda: Option.to(3), "must be a set of states"),
        (lambda: Option.to({99}), "names 99"),
        (lambda: Option.climbing({0: float("nan")}), "finite number"),
        (lambda: 3, "must return a list of askac.Option"),
    ],
)
def test_a_bad_option_is_explained(make, message):
    with pytest.raises(InputError, match=message):
        askac.run(CORRIDOR, episodes=3, discovery=lambda graph: [make()])


def test_a_discovery_method_replaces_the_borders_and_takes_its_own_parameter():
    @askac.discovery
    def mine(graph, k=4):
        return [Option.to({node}) for node in sorted(graph)[:k]]

    for choices, count in (({}, 4), ({"mine.k": 2}, 2), ({"goal_skill": True}, 5)):
        choices = {"discovery": mine, "goal_skill": False, "max_complexes": 0} | choices
        learner = learned("two-rooms", episodes=15, **choices)
        lowest = set(learner.snapshot().nodes["state"][:4].tolist()) | set(learner.world.goals)
        assert len(learner.skills()) == count
        assert all(skill.ends < lowest for skill in learner.skills())


@pytest.mark.parametrize(
    ("world", "choices"),
    [
        ("four-rooms", {}),
        ("four-rooms", {"agent": "askac-plus"}),
        ("two-rooms", {"discovery": "louvain", "entropy_threshold": 3}),
        ("two-rooms", {"agent": "eigenoptions"}),
        ("two-rooms", {"agent": "covering-options"}),
        ("taxi", {}),
        ("hanoi-4", {}),
    ],
)
def test_saved_skills_end_where_they_should_from_every_start(world, choices, tmp_path):
    learner = learned(world, episodes=60, **choices)
    learner.skills().save(tmp_path / "mine.skills")
    skills = askac.load_skills(tmp_path / "mine.skills")
    assert len(skills) == learner.snapshot().options["alive"].sum()
    assert any(skill.parts for skill in skills) == (
        "agent" not in choices or "plus" in str(choices)
    )

    env, goals = askac.with_skills(askac.make_env(world), skills), set(learner.world.goals.tolist())
    for index, skill in enumerate(skills):
        assert skill.starts and skill.name
        for start in sorted(skill.starts - goals)[:: 1 + len(skill.starts) // 8]:
            assert skill.can_start(start)
            assert rollout(env, index, start)[0] in skill.ends | goals


def test_skills_of_a_gymnasium_world_work_on_its_own_observations():
    def shifted():
        env = gym.make("CliffWalking-v1")
        space = gym.spaces.Discrete(48, start=100)
        return gym.wrappers.TransformObservation(env, lambda state: state + 100, space)

    skills = Skills.from_bytes(learned(shifted()).skills().to_bytes())
    env = askac.with_skills(shifted(), skills)
    observation, info = env.reset(seed=0)
    starting = np.flatnonzero(info["action_mask"][4:])
    assert len(starting) and not skills[starting[0]].can_start(observation - 100)
    assert env.step(4 + starting[0])[0] - 100 in skills[starting[0]].ends
    env.reset(seed=0)
    with pytest.raises(InputError, match="cannot start at 136"):
        env.step(info["action_mask"].argmin())


@pytest.mark.parametrize("agent", ["aska", "askac", "askac-plus", "bc", "louvain"])
def test_another_agent_has_the_given_skills_from_its_first_step(agent):
    skills = learned("two-rooms", episodes=40).skills()
    learner = Recipe.make("two-rooms", agent=agent, skills=skills, episodes=40).learner()
    assert sorted(learner.snapshot().names.values()) == sorted(skill.name for skill in skills)
    learner.advance()
    assert learner.snapshot().options["uses"][: len(skills)].sum() > 0
    assert learner.take_history().episodes["steps"][-5:].min() == 32


def test_given_skills_survive_a_closed_door():
    world, skills = askac.load_world("four-rooms"), learned("four-rooms").skills()
    door = next(state for state in world.shortest_path() if state in world.doorways)
    learner = learned(closed := edit.toggle_wall(world, door), skills=skills)
    assert learner.take_history().episodes["steps"][-10:].min() == closed.optimal_steps


def test_skills_of_another_world_or_an_unsolved_option_are_refused():
    skills = learned("two-rooms", episodes=3).skills()
    with pytest.raises(InputError, match="learned in two-rooms"):
        askac.run("four-rooms", skills=skills)
    with pytest.raises(InputError, match="return them from a discovery method"):
        askac.run("four-rooms", skills=[Option.to({26})])
    with pytest.raises(InputError, match="Cannot read the skills"):
        askac.run("four-rooms", skills="mine.skills")


def test_a_file_of_skills_is_checked_and_never_overwritten(tmp_path):
    skills, path = learned("two-rooms", episodes=3).skills(), tmp_path / "mine.skills"
    content = skills.to_bytes()
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(BytesIO(content)).namelist())
    backwards = Skills(skills.header, skills.arrays | {"rows": skills.arrays["rows"][::-1]})
    newer = Skills(skills.header.model_copy(update={"format": 99}), skills.arrays)
    for damaged, message in (
        (content[:-30], "damaged"),
        (b"S..G", "not a file of skills"),
        (backwards.to_bytes(), "damaged"),
        (newer.to_bytes(), "newer release"),
    ):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=message):
            askac.load_skills(path)
    with pytest.raises(InputError, match="exists"):
        skills.save(path)


def test_algorithm_2s_update_worked_by_hand():
    choices = {"complex_value": "update", "phi": 0.3, "complex_lead": 0, "coupling_after": 10**6}
    learner = Recipe.make("four-rooms", **choices).learner()
    learner.advance(Until(episodes=20))
    learner.change_params({"coupling_after": 0, "entropy_threshold": 5})
    learner.advance(Until(event=lambda event: event.kind == "coupling"))
    coupled, agent, gamma = learner.take_history().events[-1], learner.agent, learner.params.gamma

    def part(option, state):
        """Its Q, its reward, γᵏ and its end."""
        report, route = learner.describe_state(state), agent.describe_option(option, state).route
        rewards = [1000 if at in learner.world.goals else -1 for at in route[1:]]
        discount = 0 if rewards[-1] > 0 else gamma ** len(rewards)
        q = report.option_values[report.options.index(option)]
        return q, np.polyval(rewards[::-1], gamma), discount, route[-1]

    q1, r1, d1, s1 = part(coupled.first, coupled.state)
    q2, r2, d2, s2 = part(coupled.second, s1)
    onward = q2 + 0.3 * (r2 + d2 * agent.value_at(s2) - q2)
    expected = q1 + 0.3 * (r1 + d1 * max(onward, agent.value_at(s1)) - q1)
    assert coupled.value == pytest.approx(expected, rel=1e-5)


def test_coupled_actions_run_their_actions_in_a_row():
    choices = {"couple_actions": True, "entropy_threshold": 3, **ONLY_THESE}
    learner = learned(CORRIDOR, episodes=60, **choices)
    longest = max(learner.skills(), key=lambda option: len(option.skills))
    assert [skill.name for skill in longest.skills][:3] == ["east"] * 3
    assert learner.take_history().episodes["decisions"][-5:].min() < 8


def test_a_file_of_the_first_format_still_opens_and_runs():
    skills = askac.load_skills(Path(__file__).with_name("format-1.skills"))
    env = askac.with_skills(askac.make_env("two-rooms"), skills)
    start, _ = env.reset(seed=0)
    usable = [place for place, skill in enumerate(skills) if skill.can_start(start)]
    assert any(skills[place].parts for place in usable)
    for place in usable:
        env.reset(seed=0)
        assert env.step(4 + place)[0] in skills[place].ends
