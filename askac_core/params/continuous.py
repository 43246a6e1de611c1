"""Parameters of agents in continuous worlds."""

from typing import Literal

from askac_core.params.setting import Group, setting

# The defaults below were tuned on Pinball. In a Gymnasium box these replace them: they were tuned
# on MountainCar, where a skill must care how fast it crosses its border.
BOX_DEFAULTS = {
    "exit_value": 1.0,
    "subgoal_worth": 8.0,
    "goal_worth": 160.0,
    "skill_gamma": 0.99,
    "trace_decay": 0.65,
    "action_gap": 0.5,
}

# fmt: off


class ContinuousParams(Group):
    fineness: int = setting(
        25, "Abstract states along each of the first two components of an observation.",
        group="aggregation", live=False, ge=2, le=100)
    transition_share: float = setting(
        0.5, "Eq. 1's α: the transition graph's share of each weight. The rest is distance.",
        group="aggregation", ge=0, le=1)
    distance_graph: Literal["power-law", "knn"] = setting(
        "power-law", "Link close cells by the inverse square of distance, or each to its nearest.",
        group="aggregation")
    neighbours: int = setting(
        8, "How many nearest cells each cell is linked to in the knn distance graph.",
        group="aggregation", symbol="k", ge=1, le=100)

    features: Literal["tile", "coarse", "fourier", "polynomial"] = setting(
        "tile", "The features of which values are linear functions.",
        group="features", live=False)
    position_tiles: int = setting(
        18, "Tiles, or coarse fields, across each of the first two components.",
        group="features", live=False, ge=1, le=200)
    velocity_tiles: int = setting(
        5, "The same across each further component; fewer are used past four components.",
        group="features", live=False, ge=1, le=200)
    tilings: int = setting(
        8, "How many shifted grids of tiles overlap.",
        group="features", live=False, ge=1, le=64)
    feature_order: int = setting(
        4, "The highest frequency of Fourier features, or exponent of polynomial ones.",
        group="features", live=False, ge=1, le=15)

    trace_decay: float = setting(
        0.9, "How far back along a trajectory one surprise changes values.",
        group="approximation", symbol="λ", automatic=True, ge=0, le=1)
    alpha_decay: float = setting(
        0.997, "α is multiplied by this after each episode, down to a quarter of its first value.",
        group="approximation", automatic=True, gt=0, le=1)
    goal_worth: float = setting(
        2000.0, "To the learner, reaching the goal is worth this many of the dearest step.",
        group="approximation", live=False, automatic=True, ge=1, le=1_000_000)

    replay_segments: int = setting(
        30, "Stretches of 100 remembered steps that are learned from again after each episode.",
        group="replay", ge=0, le=10_000)
    replay_capacity: int = setting(
        100_000, "How many of the latest steps are remembered.",
        group="replay", live=False, ge=100, le=10_000_000)
    action_gap: float = setting(
        0.3, "Lower the target of an action by this share of how far it trails the best one.",
        group="replay", automatic=True, ge=0, le=0.9)

    subgoal_worth: float = setting(
        45.0, "To a skill, reaching its subgoal is worth this many of the dearest step.",
        group="approximate skills", live=False, automatic=True, ge=1, le=1_000_000)
    exit_value: float = setting(
        0.0, "Wherever a skill ends, it is also paid this share of what that state is worth.",
        group="approximate skills", automatic=True, ge=0, le=1)
    skill_gamma: float = setting(
        0.987, "The discount inside a skill's own task.",
        group="approximate skills", automatic=True, gt=0, le=1)
    skill_epsilon: float = setting(
        0.1, "The chance of a random skill at a decision. It decays as ε does.",
        group="approximate skills", ge=0, le=1)

    gsl_episodes: int = setting(
        10, "GSL finds its communities once, after this many episodes and at least one success.",
        group="gsl", live=False, ge=1, le=1_000_000)
    gestation: int = setting(
        10, "Episodes that must reach a new skill's target before its initiation set is learned.",
        group="chaining", live=False, ge=1, le=10_000)
    chain_reach: int = setting(
        100, "A state counts for a new skill if its target was reached within this many steps.",
        group="chaining", live=False, ge=1, le=100_000)
