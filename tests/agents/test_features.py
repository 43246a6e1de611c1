"""The four kinds of feature."""

import itertools

import numpy as np
import pytest

from askac_core.agents.continuous.features import encode, new_features
from askac_core.errors import InputError
from askac_core.graphs.aggregation import LEVELS
from askac_core.params import Params

KINDS = ["tile", "coarse", "fourier", "polynomial"]


def active(features, place):
    point = np.minimum(np.multiply(place, LEVELS), LEVELS - 1).astype(np.uint16)
    return features.active[: encode(features, point)].copy()


@pytest.mark.parametrize("dimensions", [2, 3, 4])
@pytest.mark.parametrize("kind", KINDS)
def test_indices_are_distinct_and_in_range_up_to_the_corners(kind, dimensions):
    features = new_features(Params(features=kind), dimensions)
    corners = itertools.product([0, 1], repeat=dimensions)
    for place in [*corners, *np.random.default_rng(0).random((20, dimensions))]:
        indices = active(features, place)["index"]
        assert 0 < len(set(indices)) == len(indices)
        assert indices.max() < features.size


@pytest.mark.parametrize("kind", ["tile", "coarse"])
def test_local_features_are_shared_less_the_further_apart_two_points_are(kind):
    features = new_features(Params(features=kind, position_tiles=10), 4)
    here = active(features, [0.31, 0.52, 0.5, 0.5])
    assert here["level"].sum() == pytest.approx(1)
    shared = [
        np.isin(here["index"], active(features, [0.31 + gap, 0.52, 0.5, 0.5])["index"]).mean()
        for gap in (0, 0.04, 0.2)
    ]
    assert shared[0] == 1 > shared[1] > shared[2] == 0


def test_fourier_terms_and_monomials():
    place, terms = np.array([0.25, 0.625]), np.array(list(itertools.product(range(3), repeat=2)))
    fourier, polynomial = (
        active(new_features(Params(features=kind, feature_order=2), 2), place)["level"]
        for kind in ("fourier", "polynomial")
    )
    assert fourier == pytest.approx(np.cos(np.pi * terms @ place), abs=1e-6)
    assert polynomial == pytest.approx(((2 * place - 1) ** terms).prod(axis=1))


def test_too_many_features_are_refused():
    with pytest.raises(InputError, match=r"limit is 2,000,000\. Lower position_tiles"):
        new_features(Params(position_tiles=200, velocity_tiles=200), 6)
