from math import log

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from askac_core import InputError
from askac_core.params import Params
from askac_core.record.reports import Verdict
from askac_core.skills.coupling import TableSituation, entropies, entropy_criterion, judge, new_rule
from askac_core.skills.table import set_q


def verdict_at(hand, state, criterion=entropy_criterion, episodes_ended=10, **params):
    params, repertoire = Params(temperature=1.0, **params), hand.repertoire
    situation = TableSituation(
        state,
        params,
        repertoire,
        new_rule(params),
        lambda state: repertoire.as_choices(repertoire.entries_at(state)),
    )
    return judge(situation, criterion, episodes_ended)


@pytest.fixture
def fork(bench):
    """From 0, a skill to 1 has probability 3/4 and one to 2 has 1/4.

    From 1, the skills to 3 and 4 have 4/5 and 1/5. From 2, the same two have 1/2 each.
    """
    hand = bench({1: [0], 2: [0], 3: [1, 2], 4: [1, 2]})
    hand.set_q(hand.to(1), 0, log(3))
    hand.set_q(hand.to(3), 1, log(4))
    return hand


def test_eq_7_worked_by_hand(fork):
    verdict = verdict_at(fork, 0)
    # 3/4 × H(4/5, 1/5) + 1/4 × ln 2 = 3/4 × 0.500402 + 1/4 × 0.693147
    assert verdict.evidence["entropy"] == pytest.approx(0.548589, abs=1e-6)
    assert sorted(verdict.evidence["pairs"]["p"]) == pytest.approx([0.125, 0.125, 0.15, 0.6])
    assert verdict.pair == (fork.to(1), fork.to(3))


def test_normalised_entropy_divides_by_the_largest_possible(fork):
    evidence = verdict_at(fork, 0, normalised_entropy=True).evidence
    assert evidence["entropy"] == pytest.approx(0.548589 / log(2), abs=1e-6)


def test_the_threshold_decides(fork):
    assert verdict_at(fork, 0, entropy_threshold=0.549).pair
    refused = verdict_at(fork, 0, entropy_threshold=0.548)
    assert refused.pair is None
    assert "above the threshold" in refused.reason


def test_a_skill_that_ends_at_the_goal_adds_no_entropy(bench):
    hand = bench({1: [0], 9: [0], 3: [1], 4: [1]}, goal=9)
    hand.set_q(hand.to(1), 0, log(3))
    assert verdict_at(hand, 0).evidence["entropy"] == pytest.approx(0.75 * log(2))


def test_an_unknown_end_could_be_followed_by_anything(bench):
    hand = bench({1: [0], -1: [0], 3: [1]})
    assert verdict_at(hand, 0).evidence["entropy"] == pytest.approx(0.5 * log(2))


@pytest.mark.parametrize("normalised", [False, True])
def test_the_floor_stays_below_the_entropy_as_values_change(bench, normalised):
    repertoire = bench({1: [0], **{end: [1] for end in range(2, 12)}}).repertoire
    table, random = repertoire.table, np.random.default_rng(0)
    rule = new_rule(Params(temperature=2.0, normalised_entropy=normalised))
    at_1 = np.flatnonzero(table.entries["state"] == 1)
    for size in np.tile([0.01, 0.3, 3.0], 100):
        entropies(repertoire, np.array([0]), rule)
        for entry in random.choice(at_1, 3):
            set_q(table, entry, table.entries["q"][entry] + random.normal(0, size))
        exact = entropy(softmax(table.entries["q"][at_1] / 2)) / (log(10) if normalised else 1)
        assert exact - 10 * size < table.boltzmann_cache["floor"][1] <= exact


def test_each_refusal_gives_its_reason(bench, fork):
    assert "too early" in verdict_at(fork, 0, episodes_ended=9).reason
    assert "No skill can start" in verdict_at(fork, 7).reason
    assert "No skill is known to follow" in verdict_at(fork, 1).reason
    assert "ends at the goal" in verdict_at(bench({9: [0]}, goal=9), 0).reason

    fork.set_q(fork.join(fork.to(1), fork.to(3)), 0, -100)
    assert "exists already" in verdict_at(fork, 0).reason
    assert "cap of 1" in verdict_at(fork, 0, max_complexes=1).reason

    circle = bench({1: [0, 2], 2: [1]})
    there_and_on = circle.join(circle.to(1), circle.to(2))
    circle.set_q(there_and_on, 0, 100)
    circle.set_q(circle.to(1), 2, 100)
    assert "would loop" in verdict_at(circle, 0).reason


def test_a_pair_that_cannot_run_is_an_error(fork):
    with pytest.raises(InputError, match="second a choice where the first ends"):
        verdict_at(fork, 0, lambda situation: Verdict((fork.to(1), fork.to(2)), "no reason"))
