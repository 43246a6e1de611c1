import numpy as np
import pytest
from scipy import stats

from askac_core.experiments.metrics import convergence, difference_of, estimate_of
from askac_core.experiments.statistics import estimate, estimate_share, estimate_share_difference
from askac_core.record.history import EPISODE

SEEDS = [2, 3, 5, 10, 30, 100]


def held(found, truth):
    return np.mean((found.low <= truth) & (truth <= found.high))


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize(
    ("distribution", "least"),
    [
        (stats.norm(), 0.94),
        (stats.uniform(), 0.915),
        (stats.lognorm(0.5), 0.925),
        (stats.expon(), 0.9),
        (stats.lognorm(1), 0.87),
    ],
    ids=["normal", "uniform", "skewed", "exponential", "long-tailed"],
)
def test_intervals_hold_the_true_mean_about_95_times_in_100(seeds, distribution, least):
    values = distribution.rvs((4000, seeds), random_state=seeds)
    share = held(estimate(values), distribution.mean())
    assert (least if seeds < 30 else 0.93) < share < 0.98
    assert held(estimate(-values), -distribution.mean()) == share


@pytest.mark.parametrize("seeds", SEEDS)
def test_intervals_of_shares_hold_however_rare_the_event(seeds):
    chances = np.linspace(0.005, 0.995, 199)
    found = estimate_share(np.arange(seeds) < np.arange(seeds + 1)[:, None])  # each count
    holds = (found.low <= chances[:, None]) & (chances[:, None] <= found.high)
    shares = (stats.binom.pmf(np.arange(seeds + 1), seeds, chances[:, None]) * holds).sum(axis=1)
    assert shares.min() > 0.915
    assert 0.945 < shares.mean() < 0.995


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("chances", [(0.9, 0.95), (0.5, 0.5), (0.9, 0.3), (1, 0.8)])
def test_intervals_of_a_difference_of_shares_hold(seeds, chances):
    ours, theirs = np.random.default_rng(0).random((2, 4000, seeds)) < np.reshape(
        chances, (2, 1, 1)
    )
    found = estimate_share_difference(ours * 1.0 - theirs)
    assert held(found, chances[0] - chances[1]) > 0.9


@pytest.mark.parametrize("seeds", SEEDS)
def test_intervals_hold_where_most_seeds_end_on_the_shortest_path(seeds):
    generator = np.random.default_rng(seeds)
    detours = generator.exponential(size=(2, 4000, seeds)) * (
        generator.random((2, 4000, seeds)) < 0.2
    )
    assert held(estimate_of("final_steps", 32 + detours[0]), 32.2) > 0.93
    assert held(difference_of("final_steps", 32 + detours[0], 32 + detours[1] / 2), 0.1) > 0.9


def test_without_skew_the_intervals_are_those_of_scipy():
    values = [1, 4, 5, 6, 9]
    theirs = stats.ttest_1samp(values, 0).confidence_interval()
    assert estimate(values)[:3] == pytest.approx((5, *theirs))
    theirs = stats.binomtest(8, 20).proportion_ci(method="wilson")
    assert estimate_share(np.arange(20) < 8)[:3] == pytest.approx((0.4, *theirs))


def test_a_named_measure_gets_the_interval_that_suits_it():
    assert estimate_of("converged", [1, 1, 1])[:3] == pytest.approx((1, 0.05 ** (1 / 3), 1))
    assert estimate_of("tree_height", [0, 0, 0])[:3] == (0, 0, 0)
    assert estimate_of("total_steps", [900, 900, 900])[:3] == (900, 900, 900)
    assert estimate_of("final_steps", [10, 90]).low == 0
    assert estimate_of("final_reward", [10, 90]).low < 0
    assert estimate_of("coverage", [0.5, 1]).high == 1


def test_missing_runs_are_left_out_and_one_seed_has_no_interval():
    found = estimate([[1, np.nan, 3], [np.nan, 5, np.nan], [np.nan] * 3, [7, 7, 7]])
    np.testing.assert_array_equal(found.mean, [2, 5, np.nan, 7])
    np.testing.assert_allclose(found.low, [2 - 12.7062047, np.nan, np.nan, 7])
    np.testing.assert_allclose(found.high, [2 + 12.7062047, np.nan, np.nan, 7])
    np.testing.assert_array_equal(found.n, [2, 1, 0, 3])


def test_equal_seeds_give_no_width_however_their_sums_round():
    values = np.random.default_rng(0).normal(size=20)
    found = estimate(np.repeat(values[:, None], 50, axis=1))
    np.testing.assert_array_equal([found.low, found.high], [values, values])


def episodes(steps, success=True):
    rows = np.zeros(len(steps), EPISODE)
    rows["steps"], rows["success"] = steps, success
    return rows


def test_convergence_worked_by_hand():
    # Ten episodes may take 150 steps: one of 60 and nine of 10 is the first such stretch.
    assert convergence(episodes([60] * 20 + [10] * 80), optimal_steps=10) == 29
    assert convergence(episodes([60] * 20 + [10] * 80), optimal_steps=None) == 29
    assert convergence(episodes([16] * 100), optimal_steps=10) is None


def test_failing_quickly_is_not_convergence():
    assert convergence(episodes([1] * 100, success=False), optimal_steps=10) is None
    assert convergence(episodes([1] * 100, np.arange(100) % 10 == 0), optimal_steps=10) is None
    assert convergence(episodes([1] * 100, success=False), optimal_steps=None) is None
