import numpy as np
import pytest
from scipy import stats

from askac_core.experiments.metrics import convergence
from askac_core.experiments.statistics import estimate
from askac_core.record.history import EPISODE


def test_many_seeds_give_the_interval_of_scipys_bootstrap():
    sample = np.random.default_rng(0).exponential(size=200)
    theirs = stats.bootstrap((sample,), np.mean, method="percentile", rng=1).confidence_interval
    ours = estimate(sample)
    assert ours.mean == pytest.approx(sample.mean())
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.015)


@pytest.mark.parametrize("seeds", [8, 10, 40])
def test_intervals_hold_the_true_mean_about_95_times_in_100(seeds):
    found = estimate(np.random.default_rng(seeds).normal(size=(3000, seeds)))
    assert 0.93 < np.mean((found.low < 0) & (found.high > 0)) < 0.97


def test_missing_runs_are_left_out_and_one_seed_has_no_interval():
    found = estimate([[1, np.nan, 3], [np.nan, 5, np.nan], [np.nan] * 3, [7, 7, 7]])
    np.testing.assert_array_equal(found.mean, [2, 5, np.nan, 7])
    np.testing.assert_array_equal(found.low, [1, np.nan, np.nan, 7])
    np.testing.assert_array_equal(found.high, [3, np.nan, np.nan, 7])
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
