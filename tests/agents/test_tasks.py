"""Several tasks in one world: what is kept, what is told, and what it must save."""

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest

import askac_core as askac
from askac_core import InputError
from askac_core.agents.catalog import agents_for
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds import edit, generate

TWO_ROOMS = askac.load_world("two-rooms")
AGENTS = list(agents_for(TWO_ROOMS))
WITH_SKILLS = [name for name in AGENTS if name not in ("q-learning", "prioritized-sweeping")]


def finished(world=TWO_ROOMS, **choices):
    learner = Recipe.make(world, **choices).learner()
    learner.advance()
    return learner


def events_of(history, kind):
    return [event for event in history.events if event.kind == kind]


def test_every_agent_gets_the_same_tasks_and_learns_each():
    tasks = Recipe.make(TWO_ROOMS, tasks=3, seed=4).tasks
    assert tasks != Recipe.make(TWO_ROOMS, tasks=3, seed=5).tasks
    for agent in AGENTS:
        history = finished(agent=agent, tasks=3, episodes=100, seed=4).take_history()
        began = events_of(history, "task")
        assert [(task.start, task.goal, task.optimal_steps) for task in began] == tasks
        assert history.tasks().tolist() == [1] * 100 + [2] * 100 + [3] * 100
        least = history.episodes["steps"].reshape(3, 100).min(axis=1)
        assert (least >= [task.optimal_steps for task in began]).all()
        assert history.episodes["success"][99::100].all()


def test_no_default_depends_on_where_a_goal_is():
    near = edit.move_goal(large := generate.empty(60, 60), large.starts[0] + 1)
    assert Recipe.make(near, tasks=2).params == Recipe.make(large, tasks=2).params


def test_a_new_task_keeps_the_world_and_drops_the_goal():
    learner = Recipe.make("four-rooms", tasks=2, episodes=40).learner()
    learner.advance(Until(episodes=39))
    before, (old_goal,) = learner.snapshot(), learner.world.goals
    learner.advance(Until(episodes=40))
    after, moves = learner.snapshot(), learner.agent.graph.transitions()
    assert len(after.edges) == len(before.edges)
    assert after.counts["communities"] == before.counts["communities"]
    assert after.counts["skills"] >= before.counts["skills"] - 1
    assert not after.nodes["goal"].any() and not moves["terminal"].any()
    assert (moves["reward"] == -1).all() and after.nodes["value"].max() == 0
    assert old_goal not in moves["state"]  # nothing is known of the moves out of it


def test_keeping_nothing_starts_each_task_with_an_empty_graph():
    learner = Recipe.make(TWO_ROOMS, tasks=2, episodes=20, keep="nothing").learner()
    learner.advance(Until(episodes=20))
    snapshot, edges = learner.snapshot(), learner.take_history().edges
    assert (len(snapshot.nodes), len(snapshot.edges), snapshot.counts["skills"]) == (1, 0, 0)
    assert edges["added"].sum() == (~edges["added"]).sum() > 100


def test_a_given_graph_tells_every_move_and_no_reward():
    learner = Recipe.make(TWO_ROOMS, given_graph=True).learner()
    moves, nodes = learner.agent.graph.transitions(), learner.snapshot().nodes
    assert len(moves) == 4 * len(nodes) == 4 * TWO_ROOMS.states
    assert not (moves["reward"].any() or moves["terminal"].any() or nodes["goal"].any())
    assert nodes["visits"].sum() == 1
    learner.advance()
    moves = learner.agent.graph.transitions()
    truth = TWO_ROOMS.moves[moves["state"], moves["action"]]
    assert np.array_equal(moves["reward"], truth["reward"])
    assert not learner.agent.graph.totals[["random", "random_rewards"]].item()[0]


@pytest.mark.parametrize("tasks", [0, 2])
def test_wandering_comes_first_and_is_in_no_episode(tasks):
    recipe = Recipe.make(TWO_ROOMS, explore_steps=3000, max_steps=700, tasks=tasks, episodes=5)
    learner = recipe.learner()
    learner.advance(Until(step=3000))
    snapshot = learner.snapshot()
    assert (snapshot.moment.episode, snapshot.moment.episode_step) == (1, 0)
    assert len(snapshot.nodes) == TWO_ROOMS.states and not snapshot.nodes["goal"].any()
    learner.advance()
    episodes = learner.take_history().episodes
    assert len(episodes) == 5 * max(tasks, 1)
    assert episodes["step"][-1] == 3000 + episodes["steps"].sum()


@pytest.mark.parametrize(
    ("world", "tasks"), [("two-rooms", 0), ("two-rooms", 3), ("pinball-easy", 0)]
)
def test_a_budget_ends_each_task_at_its_step(world, tasks):
    learner = finished(world, budget=5000, tasks=tasks)
    history = learner.take_history()
    assert learner.finished
    assert np.bincount(history.tasks(), history.episodes["steps"])[1:].tolist() == [5000] * max(
        tasks, 1
    )


@pytest.mark.parametrize(
    ("world", "agent"),
    [
        ("two-rooms", "askac"),
        ("two-rooms", "askac-plus"),
        ("two-rooms", "q-learning"),
        ("gym:CliffWalking-v1", "askac"),
        ("pinball-easy", "askac"),
    ],
)
def test_greedy_tests_leave_the_run_unchanged(world, agent):
    choices = {"agent": agent, "budget": 4000 if "pinball" in world else 30_000, "max_steps": 500}
    plain, tested = finished(world, **choices), finished(world, test_every=2000, **choices)
    history = tested.take_history()
    assert tested.snapshot() == plain.snapshot()
    assert np.array_equal(history.episodes, plain.take_history().episodes)
    tests = events_of(history, "test")
    assert [test.step for test in tests] == list(range(2000, choices["budget"] + 1, 2000))
    if world == "two-rooms" and agent != "q-learning":
        assert (tests[-1].steps, tests[-1].success) == (32, True)


@pytest.mark.parametrize(
    ("world", "choices", "message"),
    [
        ("S.G#.\n", {"tasks": [(0, 2), (0, 4)]}, "Task 2: .*unreachable"),
        ("two-rooms", {"tasks": [(0, 1, 2)]}, "list of .start, goal. pairs"),
        ("two-rooms", {"tasks": 3, "task_pairs": "25>26"}, "tasks is 3, but task_pairs lists 1"),
        ("two-rooms", {"tasks": 10_000, "episodes": 200}, "at most 1,000,000"),
        ("pinball-easy", {"tasks": 2}, "cannot have tasks"),
        ("gym:CliffWalking-v1", {"given_graph": True}, "cannot have tasks"),
    ],
)
def test_an_impossible_task_is_refused_before_any_work(world, choices, message):
    with pytest.raises(InputError, match=message):
        Recipe.make(world, **choices)


def test_tasks_are_named_as_the_world_names_its_states():
    by_cell = Recipe.make("four-rooms", tasks=[((1, 1), (2, 3)), (53, 26)]).params
    assert by_cell.task_pairs == "26>53 53>26"
    for text in ("(1, 1)>(2, 3); 53 -> 26", "26>53 53>26"):
        assert Recipe.make("four-rooms", tasks=text).params == by_cell


@pytest.mark.parametrize("keep", ["skills", "nothing"])
@pytest.mark.parametrize("step", [0, 7])
def test_a_task_set_by_hand_repeats_from_a_checkpoint(keep, step):
    learner = Recipe.make("hanoi-4", keep=keep, episodes=60).learner()
    learner.advance(Until(episodes=20))
    learner.advance(Until(step=learner.moment.step + step))
    twin = Learner(learner.world, learner.params, learner.checkpoint())
    twin.apply(learner.change_world(learner.world.with_task(5, 40)))
    assert step or learner.agent.state == 5
    learner.advance()
    twin.advance()
    history = learner.take_history()
    assert twin.snapshot() == learner.snapshot()
    assert history.tasks()[[19, 20]].tolist() == [1, 2]
    assert history.episodes["steps"][-10:].min() == learner.world.optimal_steps


def later_tasks(world, seeds=3, **choices):
    """Mean steps of a task, over tasks 6 to 12, and the least that one could expect."""
    steps, limits = [], []
    for seed in range(seeds):
        learner = finished(world, tasks=12, episodes=50, seed=seed, **choices)
        history = learner.take_history()
        steps.append(history.episodes["steps"][history.tasks() > 5].sum() / 7)
        limits += [world.states / 2 + 49 * t.optimal_steps for t in events_of(history, "task")[5:]]
    return np.mean(steps), np.mean(limits)


@pytest.mark.parametrize("world", [askac.load_world("six-rooms"), generate.maze(8, 8, 2, seed=1)])
def test_what_is_kept_pays(world):
    steps, limit = later_tasks(world, agent="askac-plus")
    assert steps <= 1.25 * limit
    kept, _ = later_tasks(world)
    assert kept <= later_tasks(world, keep="nothing")[0]
    assert kept <= later_tasks(world, agent="q-learning", alpha=1, epsilon=0)[0] / 2


@pytest.mark.parametrize("agent", WITH_SKILLS)
@pytest.mark.parametrize("change", ["goal", "door"])
def test_no_agent_stalls_after_a_change(agent, change, seeds=range(4, 7)):
    world = askac.load_world("four-rooms")
    for seed in seeds:
        learner = Recipe.make(world, agent=agent, seed=seed, episodes=200).learner()
        learner.advance(Until(episodes=100))
        if change == "goal":
            learner.change_world(edit.move_goal(world, 202))
        else:
            learner.change_world(edit.toggle_wall(world, world.doorways[seed % 4]))
        learner.advance()
        last = learner.take_history().episodes[-10:]
        assert last["success"].all() and np.median(last["steps"]) <= 2 * learner.world.optimal_steps


class Strict(gym.Wrapper):
    """Raises on an action that its last mask forbade."""

    def reset(self, **arguments):
        observation, self.info = self.env.reset(**arguments)
        return observation, self.info

    def step(self, action):
        assert self.info["action_mask"][action]
        *outcome, self.info = self.env.step(action)
        return *outcome, self.info


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_obeys_the_masks(agent):
    world = askac.load_world("hanoi-3")
    if agent in agents_for(world):
        learner = finished(world, agent=agent, epsilon=0.5, tasks=2, episodes=30)
        moves = learner.agent.graph.transitions()
        assert world.allowed[moves["state"], moves["action"]].all()


def test_a_given_skill_never_takes_a_forbidden_action():
    always_south = askac.Option(dict.fromkeys(range(500), 0))
    learner = finished(Strict(gym.make("Taxi-v4")), skills=[always_south], episodes=20, epsilon=0.5)
    assert learner.snapshot().options["uses"][0] > 0


def test_a_goal_that_skills_pass_by_is_searched_for_once_an_episode_is_cut_off():
    world = generate.rooms(3, 3, 7, extra_doors=0.5, seed=1000)

    def most_failures(**choices):
        history = finished(world, agent="scc", seed=1000, tasks=5, episodes=30, **choices)
        history = history.take_history()
        return np.bincount(history.tasks(), ~history.episodes["success"]).max()

    assert most_failures() == 1
    assert most_failures(search_when_cut_off=False) > 10


@pytest.mark.parametrize("agent", ["askac-plus", "prioritized-sweeping"])
def test_a_planner_searches_on_after_a_move_with_no_way_back(agent):
    graph = nx.DiGraph()
    for arm in "abc":
        nx.add_path(graph, ["hub", f"{arm}1", f"{arm}2", f"{arm}1"])
    tasks = [("hub", f"{arm}2") for arm in "abc"]
    world = askac.load_world(graph, start="hub", goal="a2")
    for seed in range(3):
        choices = {"tasks": tasks, "episodes": 8, "max_steps": 20, "seed": seed}
        steps = askac.run(world, agent, given_graph=True, **choices).episodes["steps"]
        assert steps[7::8].tolist() == [2, 2, 2]


@pytest.mark.parametrize("agent", ["askac", "askac-plus", "prioritized-sweeping"])
def test_a_greedy_test_does_not_search_for_the_goal(agent, monkeypatch):
    searches = []

    def advance(learner, until, advance=Learner.advance):
        if learner.params.test_every == 0 and until.step:
            searches.append(bool(learner.agent.flat.frontier.status["searching"]))
        return advance(learner, until)

    monkeypatch.setattr(Learner, "advance", advance)
    choices = {"agent": agent, "given_graph": True, "max_steps": 5, "test_every": 7}
    learner = Recipe.make(TWO_ROOMS, **choices).learner()
    learner.advance(Until(step=14))
    assert learner.agent.flat.frontier.status["searching"]
    assert searches == [False, False]
