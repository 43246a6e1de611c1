"""What our changes to numba's compiler must keep true."""

from typing import NamedTuple

import numpy as np
from numba import njit, types

from askac_core.compiled import compiler, helper, kernel
from askac_core.graphs.dynamo.louvain import Objective


class Pair(NamedTuple):
    count: int
    values: np.ndarray


@helper
def _squared(number):
    return number * number


@kernel
def _cubed(number):
    return number * _squared(number)


@kernel
def _powers(short, long):
    return _squared(short[0]), _squared(long[0]), _squared(3), _cubed(short[0]), _cubed(2)


def test_integers_of_every_width_share_one_compilation_and_do_not_overflow():
    short, long = np.array([30_000], np.int16), np.array([2_000_000], np.int32)
    assert _powers(short, long) == (30_000**2, 2_000_000**2, 9, 30_000**3, 8)
    assert set(_cubed.signatures) <= {(types.int64,)}  # none, if `_powers` came from the cache


def test_random_bits_stay_unsigned():
    kinds = types.uint64, types.uint32, types.literal(7), types.boolean, types.float32
    assert compiler._widened(kinds) == (types.uint64, types.int64, types.int64, *kinds[3:])


def test_a_users_own_compiled_code_is_left_as_numba_makes_it():
    total = njit(lambda pair: pair.count + pair.values[-1])
    assert total(Pair(2, np.array([1.0, 5.0]))) == 7
    models = total.targetctx.data_model_manager
    theirs, ours = (types.NamedTuple([types.int64, types.float64], c) for c in (Pair, Objective))
    assert len(models[theirs].get_argument_type()) == 2
    assert models[ours].get_argument_type() == models[ours].get_value_type()
