"""SplitMix64. Its whole state is one integer in an array, so it is saved with everything else."""

import numpy as np

from askac_core.compiled import Floats, Ints, helper


def new_generator(seed: int, stream: str) -> Ints:
    """Generators with the same seed and different stream names are independent."""
    return np.random.SeedSequence([seed, *stream.encode()]).generate_state(1, np.uint64)


@helper
def scrambled(number: int) -> np.uint64:
    bits = np.uint64(number)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def uniform(generator: Ints) -> float:
    """A number in [0, 1)."""
    generator[0] += np.uint64(0x9E3779B97F4A7C15)
    return int(scrambled(generator[0]) >> np.uint64(11)) * 2.0**-53


@helper
def below(generator: Ints, limit: int) -> int:
    """A whole number in [0, limit)."""
    return int(uniform(generator) * limit)


@helper
def random_argmax(generator: Ints, values: Floats) -> int:
    """The index of the largest value. Ties are broken at random."""
    best, ties = 0, 1
    for index in range(1, len(values)):
        if values[index] > values[best]:
            best, ties = index, 1
        elif values[index] == values[best]:
            ties += 1
            if below(generator, ties) == 0:
                best = index
    return best
