"""The plain equations against scipy, and the compiled code against the plain equations."""

import numpy as np
import pytest
import scipy.special
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.params import Params
from askac_core.record.events import Coupled
from askac_core.skills import equations
from askac_core.skills.coupling import entropies, new_rule

quick = settings(max_examples=50, deadline=None, derandomize=True)
values = st.lists(st.floats(-2000, 2000), min_size=12, max_size=12)


@quick
@given(values, st.floats(0.1, 500))
def test_eq_5_and_6_agree_with_scipy(q, temperature):
    p = equations.boltzmann(q, temperature)
    assert p == pytest.approx(scipy.special.softmax(np.divide(q, temperature)))
    assert equations.entropy(p) == pytest.approx(scipy.stats.entropy(p), abs=1e-9)


@quick
@given(values, st.floats(0.1, 500))
def test_the_table_works_out_eq_7(bench, values, temperature):
    firsts, seconds, q = (1, 2, 3), (4, 5, 6), np.reshape(values, (4, 3))
    hand = bench({end: [0] for end in firsts} | dict.fromkeys(seconds, firsts))
    for state, row in enumerate(q):
        for end, value in zip(seconds if state else firsts, row, strict=True):
            hand.set_q(hand.to(end), state, value)
    here, *there = (equations.boltzmann(row, temperature) for row in q)
    (found,) = entropies(hand.repertoire, np.array([0]), new_rule(Params(temperature=temperature)))
    assert found == pytest.approx(equations.conditional_entropy(here, there), abs=1e-9)


@pytest.fixture
def learner():
    trained = Recipe.make("six-rooms", episodes=10_000, epsilon_decay=1).learner()
    trained.advance(Until(episodes=200))
    return trained


def test_every_complex_starts_as_eq_9_says(learner):
    couplings = [event for event in learner.take_history().events if isinstance(event, Coupled)]
    assert len(couplings) > 5
    for made in couplings:
        first, second = set(made.first_initiation), set(made.second_initiation)
        assert set(made.initiation) == equations.complex_initiation(first, second)


def test_a_complex_acts_and_ends_as_eq_10_and_11_say(learner):
    repertoire, checked = learner.agent.repertoire, 0
    while checked < 20:
        steps = [learner.trace()[0]]
        while not learner.deciding:
            steps.append(learner.trace()[0])
        if not steps[0]["options"] or len(repertoire.skills_of(steps[0]["options"][0])) != 2:
            continue
        first, second = (
            learner.agent.describe_option(skill, None)
            for skill in repertoire.skills_of(steps[0]["options"][0])
        )
        policies = [dict(zip(one.initiation, one.actions, strict=True)) for one in (first, second)]
        first_has_ended = False
        for step in steps:
            state = step["state"]
            first_has_ended |= state in first.ends
            assert not equations.complex_has_ended(first_has_ended, state in second.ends)
            actions = (policy.get(state) for policy in policies)
            assert step["action"] == equations.complex_action(first_has_ended, *actions)
        arrived = steps[-1]["episode_ended"] or learner.agent.state in second.ends
        assert equations.complex_has_ended(first_has_ended, arrived)
        checked += 1
