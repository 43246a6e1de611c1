"""Parameters of the baselines in discrete worlds."""

from askac_core.params.setting import Group, setting

# fmt: off


class BaselineParams(Group):
    discovery_episode: int = setting(
        5, "Subgoals are found once: after this many episodes, and not before the first success.",
        group="one look", live=False, automatic=True, ge=1, le=1_000_000)
    skill_reach: int = setting(
        300, "A skill can start in this many of the states nearest to its subgoal.",
        group="reach", live=False, ge=1, le=1_000_000)
    rare_edges: float = setting(
        0.5, "The share of edges, the least used ones, that is dropped to split the graph.",
        group="components", live=False, ge=0, le=1)
    smallest_component: int = setting(
        4, "A component with fewer states joins its neighbours.",
        group="components", live=False, ge=2, le=1_000_000)
    block_size: int = setting(
        12, "The longest side of a block, in cells.",
        group="macrostates", live=False, ge=1, le=1_000)
    block_review: int = setting(
        10, "The best state of each block is looked for again after this many episodes.",
        group="macrostates", ge=1, le=1_000_000)
    louvain_rho: float = setting(
        0.05, "The resolution at which Louvain's levels are found.",
        group="louvain", live=False, gt=0, le=100)
    eigenvectors: int = setting(
        8, "How many eigenvectors of the Laplacian are climbed, each in both directions.",
        group="eigenoptions", live=False, ge=1, le=256)
    covering_pairs: int = setting(
        8, "How many pairs of states are joined, each by an option in both directions.",
        group="covering options", live=False, ge=1, le=256)
    random_subgoals: int = setting(
        16, "How many of the states seen are subgoals.",
        group="random subgoals", live=False, ge=1, le=10_000)
