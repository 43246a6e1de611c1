"""Skills of continuous agents outside their run: as objects, in a file, and given to an agent."""

import gymnasium
import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.learner import Learner, Until
from askac_core.agents.recipe import Recipe
from askac_core.agents.saved_skills import Skills


def trained(world, episodes, **choices):
    learner = Recipe.make(world, episodes=episodes, **choices).learner()
    learner.advance()
    return learner


@pytest.fixture(scope="module")
def learner():
    return trained("pinball-easy", 100)


@pytest.fixture(scope="module")
def skills(learner):
    return Skills.from_bytes(learner.skills().to_bytes())


def test_every_option_leaves_with_its_starts_and_parts(learner, skills):
    alive = np.flatnonzero(learner.snapshot().options["alive"]).tolist()
    reports = [learner.agent.describe_option(option, None) for option in alive]
    assert [sorted(option.starts) for option in skills] == [r.initiation for r in reports]
    assert [bool(option.parts) for option in skills] == [len(r.skills) > 1 for r in reports]
    assert any(option.parts for option in skills)


def test_an_exported_skill_acts_as_the_agent_does(learner):
    twin = Learner(learner.world, learner.params, learner.checkpoint())
    twin.change_params({"episodes": 101, "epsilon": 0})
    for _ in range(12):
        alive = np.flatnonzero(twin.snapshot().options["alive"]).tolist()
        skills, step = twin.skills(), twin.trace()[0]
        for option in step["options"]:
            assert skills[alive.index(option)].action(step["observation"]) == step["action"]
        assert step["options"]


def test_the_longest_complex_takes_the_ball_to_the_goal_in_gymnasium(skills):
    env = askac.with_skills(askac.make_env("pinball-easy"), skills)
    _, info = env.reset(seed=0)
    offered = np.flatnonzero(info["action_mask"][5:])
    choice = max(offered, key=lambda row: (skills[row].name.endswith("goal"), skills[row].size))
    _, reward, terminated, _, info = env.step(5 + choice)
    assert terminated and skills[choice].parts
    assert reward > 9000 and info["steps"] > 10


def test_skills_run_in_a_box_of_gymnasium():
    skills = trained("gym:MountainCar-v0", 40).skills()
    env = askac.with_skills(gymnasium.make("MountainCar-v0"), skills)
    observation, info = env.reset(seed=0)
    choice = np.flatnonzero(info["action_mask"][3:])[0]
    assert skills[choice].can_start(observation)
    observation, _, terminated, truncated, info = env.step(3 + choice)
    assert info["steps"] > 1
    assert terminated or truncated or skills[choice].has_ended(observation)


@pytest.mark.parametrize("agent", ["askac", "skill-chaining"])
def test_given_skills_are_there_from_the_start_and_stay(skills, agent):
    recipe = Recipe.make("pinball-easy", agent=agent, episodes=15, skills=skills, seed=1)
    learner, plain = recipe.learner(), [option for option in skills if not option.parts]
    assert learner.snapshot().counts["skills"] == len(plain)
    observation, ours = learner.observation, learner.skills()
    assert [o.action(observation) for o in ours if o.can_start(observation)] == [
        o.action(observation) for o in plain if o.can_start(observation)
    ]
    learner.agent.describe_option(0, None)
    learner.advance(Until(episodes=5))
    twin = Learner(recipe.world, recipe.params, learner.checkpoint())
    learner.advance()
    twin.advance()
    assert twin.snapshot() == learner.snapshot()
    assert learner.snapshot().options["alive"][: len(plain)].all()


def test_skills_of_other_features_are_refused_by_name(skills):
    with pytest.raises(askac.InputError, match="learned with tilings = 8, and this run has 4"):
        Recipe.make("pinball-easy", skills=skills, tilings=4).learner()


@pytest.mark.parametrize("name", ["subgoals", "heads", "parts", "weights.shape"])
def test_a_file_that_points_outside_its_arrays_is_refused(skills, name):
    with pytest.raises(askac.InputError, match="damaged"):
        list(Skills(skills.header, skills.arrays | {name: skills.arrays[name] + 700}))
