"""The paper's equations, each as a pure function of a few numbers.

Eq. 4 is `graphs/modularity.py`, and Eq. 8 is `Option.sequence`. Agents call Eq. 2 and 3 as they
are. They work out the others on the option table, in `entropy.py`, `layout.py` and `execution.py`,
which the tests hold to these.
"""

from collections.abc import Sequence, Set
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from askac_core.compiled import Floats, helper

Action = TypeVar("Action")


@helper
def q_update(q: float, alpha: float, reward: float, discount: float, next_value: float) -> float:
    """Eq. 2 and 3: Q ← Q + α (r + γᵏ max Q′ − Q), for a choice that took k steps.

    `discount` is γᵏ, and `reward` the discounted sum on the way. Eq. 2 is the case k = 1.

    >>> q_update(q=0, alpha=0.5, reward=-1, discount=0.9, next_value=10)
    4.0
    """
    return q + alpha * (reward + discount * next_value - q)


def entropy(p: ArrayLike) -> float:
    """Eq. 5: H = −Σᵢ pᵢ ln pᵢ.

    >>> round(entropy([0.5, 0.5, 0]), 3)
    0.693
    """
    possible = np.compress(np.greater(p, 0), p)
    return float(possible @ -np.log(possible))


def boltzmann(q: ArrayLike, temperature: float) -> Floats:
    """Eq. 6: pᵢ = exp(qᵢ / τ) / Σⱼ exp(qⱼ / τ), the probability of each option at a state.

    >>> boltzmann([1000, 1000], temperature=85).tolist()
    [0.5, 0.5]
    """
    weights = np.exp(np.subtract(q, np.max(q)) / temperature)
    return weights / weights.sum()


def conditional_entropy(p: ArrayLike, p_next: Sequence[ArrayLike]) -> float:
    """Eq. 7: H(O′ | O) = Σₒ p(o) H(O′ | o), the doubt about which option follows which.

    `p_next` has, for each option here, the probabilities of the options where it ends.

    >>> round(conditional_entropy([0.5, 0.5], [[1.0], [0.5, 0.5]]), 3)
    0.347
    """
    return float(np.dot(p, [entropy(following) for following in p_next]))


def complex_initiation(first: Set[int], second: Set[int]) -> Set[int]:
    """Eq. 9: I = I₁ \\ I₂, or I₁ if that is empty.

    >>> complex_initiation({1, 2, 3}, {3, 4})
    {1, 2}
    """
    return first - second or first


def complex_has_ended(first_has_ended: bool, second_has_ended: bool) -> bool:
    """Eq. 10: β = β₁ ∧ β₂. A complex ends once both of its parts have."""
    return first_has_ended and second_has_ended


def complex_action(first_has_ended: bool, first_action: Action, second_action: Action) -> Action:
    """Eq. 11: π = π₁ while the first part runs, and π₂ from then on."""
    return second_action if first_has_ended else first_action
