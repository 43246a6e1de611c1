"""Options from the graph's Laplacian: eigenoptions, and covering options."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from askac_core.params import Params
from askac_core.skills.interfaces import Experience
from askac_core.skills.option import Option
from askac_core.skills.solving import OptionSolver

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_DENSE_UP_TO = 200  # nodes
_SHIFT = 1e-9  # just below the lowest eigenvalue, 0, which would make the matrix singular
_thread_pools = cache(ThreadpoolController)  # looked for once, after scipy has loaded its own


def eigenoptions(communities: NDArray[Any], seen: Experience, params: Params) -> list[Option]:
    """Machado, Bellemare and Bowling (2017): climb each smooth eigenvector, and its negative."""
    states, adjacency = largest_component(seen)
    solver, vectors = OptionSolver(seen.graph, params), smoothest(adjacency, params.eigenvectors)
    return [
        solver.climbing(states, sign * vector, f"eigenvector {number} {way}")
        for number, vector in enumerate(vectors, 1)
        for sign, way in ((1, "up"), (-1, "down"))
    ]


def covering_options(communities: NDArray[Any], seen: Experience, params: Params) -> list[Option]:
    """Jinnai and others (2019): join the extremes of the Fiedler vector, and repeat."""
    from scipy.sparse import csr_array

    states, adjacency = largest_component(seen)
    options = []
    for number in range(1, params.covering_pairs + 1 if len(states) else 0):
        (fiedler,) = smoothest(adjacency, 1)
        ends = np.array([fiedler.argmin(), fiedler.argmax()])
        if adjacency[ends[0], ends[1]]:
            break
        adjacency = adjacency + csr_array((np.ones(2), (ends, ends[::-1])), adjacency.shape)
        low, high = states[ends].tolist()
        options += [
            Option.to({high}, starts={low}, name=f"pair {number} there"),
            Option.to({low}, starts={high}, name=f"pair {number} back"),
        ]
    return options


def largest_component(seen: Experience) -> tuple[NDArray[Any], "csr_array"]:
    """Its states in order, and their adjacency. Further components would each add a constant."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    states, ends = np.unique(seen.edges(), return_inverse=True)
    u, v = ends.reshape(-1, 2).T
    adjacency = csr_array((np.ones(2 * len(u)), (np.r_[u, v], np.r_[v, u])), (len(states),) * 2)
    _, labels = connected_components(adjacency)
    kept = np.flatnonzero(labels == np.bincount(labels, minlength=1).argmax())
    return states[kept], adjacency[kept][:, kept]


def smoothest(adjacency: "csr_array", count: int) -> NDArray[np.float64]:
    """As rows, the eigenvectors of the normalised Laplacian that follow its lowest one."""
    from scipy.sparse.csgraph import laplacian
    from scipy.sparse.linalg import eigsh

    size = adjacency.shape[0]
    if not size:
        return np.zeros((0, 0))
    matrix = laplacian(adjacency, normed=True)
    # On such small products, BLAS's threads spend far longer waiting for each other than working.
    with _thread_pools().limit(limits=1):
        if size <= max(_DENSE_UP_TO, 2 * count):
            values, vectors = np.linalg.eigh(matrix.toarray())
        else:
            start = np.random.default_rng(0).random(size)
            values, vectors = eigsh(matrix.tocsc(), count + 1, sigma=-_SHIFT, v0=start, tol=1e-10)
    vectors = vectors.T[np.argsort(values)[1 : count + 1]]
    # A solver may give either sign.
    return vectors * np.where(vectors @ np.arange(size) < 0, -1, 1)[:, None]
