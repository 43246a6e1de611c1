import numpy as np
import pytest

from askac_core import InputError
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds.catalog import read_world

CORRIDOR = read_world("S.G")


def is_coupling(event):
    return event.kind == "coupling"


@pytest.fixture
def learner():
    return Recipe.make("four-rooms").learner()


def test_eq_2_worked_by_hand():
    learner = Recipe.make(CORRIDOR, agent="q-learning", alpha=0.5, gamma=0.9).learner()
    q = np.zeros((3, 4))
    for _ in range(200):
        step = learner.trace()[0]
        ahead = 0 if step["episode_ended"] else q[learner.agent.state].max()
        at = step["state"], step["action"]
        q[at] += 0.5 * (step["reward"] + 0.9 * ahead - q[at])
    assert learner.agent.flat.q == pytest.approx(q)


def test_a_time_limit_still_bootstraps():
    choices = {"agent": "q-learning", "alpha": 1, "gamma": 0.5, "max_steps": 1, "epsilon": 1}
    learner = Recipe.make(CORRIDOR, **choices).learner()
    learner.agent.flat.q[1] = 100
    learner.advance()
    assert learner.agent.flat.q[0, CORRIDOR.actions.index("east")] == -1 + 0.5 * 100


def test_eq_3_discounts_a_skill_by_its_steps(learner):
    learner.advance(Until(episodes=150))
    agent, gamma, state = learner.agent, learner.params.gamma, learner.agent.state
    steps = [learner.trace()[0]]
    while not learner.deciding:
        steps.append(learner.trace()[0])
    option, before = steps[0]["options"][0], steps[0]["option_values"]
    ahead = 0 if steps[-1]["episode_ended"] else agent.value_at(agent.state)
    target = sum(gamma**k * step["reward"] for k, step in enumerate(steps))
    target += gamma ** len(steps) * ahead
    report = learner.describe_state(state)
    expected = before[str(option)] + 0.05 * (target - before[str(option)])
    assert len(steps) > 1
    assert report.option_values[report.options.index(option)] == pytest.approx(expected)


def test_a_new_complex_is_worth_what_its_parts_would_bring(learner):
    learner.advance(Until(event=is_coupling))
    coupled, gamma = learner.take_history().events[-1], learner.params.gamma
    agent, start = learner.agent, coupled.initiation[0]
    route = agent.describe_option(coupled.complex, start).route
    rewards = [1000 if state in learner.world.goals else -1 for state in route[1:]]
    ahead = 0 if rewards[-1] > 0 else agent.value_at(route[-1])
    expected = np.polyval([ahead, *reversed(rewards)], gamma)
    report = learner.describe_state(start)
    assert report.option_values[report.options.index(coupled.complex)] == pytest.approx(expected)


def test_it_stops_where_it_is_asked_to(learner):
    assert learner.advance(Until(discovery=True))
    assert len(learner.take_history().edges) == 1
    assert learner.advance(Until(episodes=3))
    assert (learner.moment.episode, learner.moment.episode_step) == (4, 0)
    below_the_start = learner.agent.state + learner.world.width
    assert learner.advance(Until(state=below_the_start))
    assert learner.agent.state == below_the_start

    assert learner.advance(Until(event=is_coupling))
    coupled = learner.take_history().events[-1]
    assert (coupled.step, coupled.state) == (learner.moment.step, learner.agent.state)
    decisions = learner.moment.decisions
    learner.advance(Until(decision=True))
    assert learner.moment.decisions in (decisions + 1, 0)
    assert not learner.advance(Until(step=learner.moment.step + 5))


def test_previews_say_what_a_change_then_does(learner):
    learner.advance(Until(step=20_001))
    communities, modularity = learner.agent.preview_communities(0.2)
    learner.change_params({"rho": 0.2})
    after = learner.snapshot()
    assert after.nodes["community"].tolist() == communities.tolist()
    assert after.facts["modularity"] == modularity

    states = learner.agent.preview_couplings(3.0).tolist()
    learner.change_params({"entropy_threshold": 3.0, "coupling_after": 0})
    nodes = after.nodes["state"].tolist()
    assert states
    assert states == [state for state in nodes if learner.describe_state(state).verdict.pair]


def test_a_checkpoint_carries_changed_parameters(learner):
    original = learner.params
    learner.advance(Until(step=5_000))
    learner.change_params({"gamma": 0.95, "rho": 0.4, "temperature": 20})
    twin = Learner(learner.world, original, learner.checkpoint())
    learner.advance()
    twin.advance()
    assert twin.snapshot() == learner.snapshot()


def test_some_parameters_cannot_change_during_a_run(learner):
    with pytest.raises(InputError, match="seed cannot change"):
        learner.change_params({"seed": 1})


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"rho": 0}, "rho must be a number above 0 and at most 100, not 0"),
        ({"rho": float("nan")}, "rho must be a number above 0"),
        ({"episodes": 2.5}, "episodes must be a whole number at least 1"),
        ({"roh": 1}, "no parameter 'roh'. Did you mean rho"),
        ({"agent": "dqn"}, "agent must be one of askac, aska"),
        ({"discount": "never"}, "discount must be one of step, decision"),
        ({"detector": "mine"}, "detector must be one of dynamo"),
    ],
)
def test_a_bad_parameter_is_named_with_its_range(choices, message):
    with pytest.raises(InputError, match=message):
        Recipe.make("two-rooms", **choices)


def test_a_recipe_knows_the_fewest_choices_that_make_it():
    choices = {"agent": "aska", "preset": "paper", "gamma": 0.5}
    assert Recipe.make("taxi", **choices, rho=1.0).choices == choices


@pytest.mark.parametrize("agent", ["askac", "askac-plus"])
def test_a_trace_in_one_go_equals_single_steps_and_leaves_the_run_as_it_is(agent):
    recipe = Recipe.make("two-rooms", agent=agent, tasks=2, episodes=15)
    whole, stepped, plain = (recipe.learner() for _ in range(3))
    lines = whole.trace(Until())
    plain.advance()
    assert whole.snapshot() == plain.snapshot()
    assert sum(line["episode_ended"] for line in lines) == 30
    assert lines == [stepped.trace()[0] for _ in lines]
