"""Linear function approximation: tiles, coarse coding, Fourier terms and polynomials.

All four turn a point of the box (see `graphs.aggregation`) into a short list of active features.
"""

import itertools
import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askac_core.compiled import Floats, Ints, Records, fields, helper, kernel
from askac_core.errors import InputError
from askac_core.graphs.aggregation import BITS, LEVELS
from askac_core.params import Params

Weights: TypeAlias = NDArray[np.float32]  # a row for each feature, a column for each value

TILES, COARSE, FOURIER, POLYNOMIAL = range(4)
MAX_FEATURES = 2_000_000
_KINDS = {"tile": TILES, "coarse": COARSE, "fourier": FOURIER, "polynomial": POLYNOMIAL}
_FIELD_RADIUS = 1.4  # of a ball in coarse coding, in spacings between centres

# A value is the sum of weight × `level`. An error of 1 moves the weight by α × `gain`, and the
# gains are such that this moves the value by α.
ACTIVE = fields(index=np.uint32, level=np.float32, gain=np.float32)


class Features(NamedTuple):
    kind: int
    size: int  # how many features there are
    divisions: Ints  # of each dimension, for tiles and balls
    # A row for each feature that can be active at once: a tiling's offsets, a ball's place
    # beside the nearest one, a cosine's frequencies or a monomial's exponents.
    terms: Ints
    rates: NDArray[np.float32]  # how fast each term learns, relative to the others
    active: Records  # ACTIVE rows, written by `encode`


def new_features(params: Params, dimensions: int) -> Features:
    kind = _KINDS[params.features]
    further = max(dimensions - 2, 2)  # the more there are, the coarser each must be
    divisions = np.full(dimensions, math.ceil(2 * params.velocity_tiles / further))
    divisions[:2] = params.position_tiles
    if kind == TILES:
        size = params.tilings * math.prod(map(int, divisions + 1))
    elif kind == COARSE:
        divisions *= 2  # so that a ball is about as wide as a tile
        size = math.prod(map(int, divisions + 3))
    else:
        size = (params.feature_order + 1) ** dimensions
    if size > MAX_FEATURES:
        raise InputError(
            f"These settings give {size:,} features in {dimensions} dimensions, and the limit is "
            f"{MAX_FEATURES:,}. Lower position_tiles, velocity_tiles, tilings or feature_order."
        )
    if kind == TILES:
        # Odd multiples keep the tilings from lining up along the diagonal.
        shifts = np.outer(np.arange(params.tilings), 2 * np.arange(dimensions) + 1)
        terms = shifts % params.tilings * LEVELS // params.tilings
    else:
        choices = range(3 if kind == COARSE else params.feature_order + 1)
        terms = np.array(list(itertools.product(choices, repeat=dimensions)))
    rates = 1 / np.linalg.norm(terms, axis=1).clip(min=1) if kind == FOURIER else 1
    rates = np.full(len(terms), rates, np.float32)
    return Features(kind, size, divisions, terms, rates, np.zeros(len(terms), ACTIVE))


@helper
def is_local(features: Features) -> bool:
    """Whether each feature covers a small region, so that its weight is a value by itself."""
    return features.kind <= COARSE


@helper
def estimate(active: Records, weights: Weights, column: int) -> float:
    """The value in one column of the weights, at the point that has these active features."""
    total = np.float32(0)
    for feature in active:
        total += weights[feature.index, column] * feature.level
    return float(total)


@kernel
def estimate_all(features: Features, weights: Weights, points: Ints, result: Floats) -> None:
    """The value in every column, at every point."""
    for row in range(len(points)):
        active = features.active[: encode(features, points[row])]
        for column in range(weights.shape[1]):
            result[row, column] = estimate(active, weights, column)


@kernel
def encode(features: Features, point: Ints) -> int:
    """Write the features of a point to `features.active`, and return how many there are."""
    if features.kind == TILES:
        return _tiles(features, point)
    if features.kind == COARSE:
        return _balls(features, point)
    return _basis_functions(features, point)


@helper
def _tiles(features: Features, point: Ints) -> int:
    tilings = len(features.terms)
    for tiling in range(tilings):
        index = tiling
        for axis in range(len(point)):
            tiles = features.divisions[axis]
            tile = (point[axis] * tiles + features.terms[tiling, axis]) >> BITS
            index = index * (tiles + 1) + tile
        feature = features.active[tiling]
        feature.index, feature.level, feature.gain = index, 1 / tilings, 1.0
    return tilings


@helper
def _balls(features: Features, point: Ints) -> int:
    count = 0
    for term in range(len(features.terms)):
        index, square_distance = 0, 0.0
        for axis in range(len(point)):
            spacings = features.divisions[axis]
            place = point[axis] * spacings / LEVELS + 1
            centre = int(place + 0.5) + features.terms[term, axis] - 1
            index = index * (spacings + 3) + centre
            square_distance += (place - centre) * (place - centre)
        if square_distance <= _FIELD_RADIUS * _FIELD_RADIUS:
            features.active[count].index = index
            count += 1
    for ball in range(count):
        features.active[ball].level, features.active[ball].gain = 1 / count, 1.0
    return count


@helper
def _basis_functions(features: Features, point: Ints) -> int:
    norm = 0.0
    for term in range(len(features.terms)):
        phase, product = 0, 1.0
        for axis in range(len(point)):
            if features.kind == FOURIER:
                phase += features.terms[term, axis] * point[axis]
            else:
                for _ in range(features.terms[term, axis]):
                    product *= 2 * point[axis] / LEVELS - 1
        level = math.cos(math.pi * phase / LEVELS) if features.kind == FOURIER else product
        features.active[term].index, features.active[term].level = term, level
        norm += level * level * features.rates[term]
    for term in range(len(features.terms)):
        features.active[term].gain = features.active[term].level * features.rates[term] / norm
    return len(features.terms)
