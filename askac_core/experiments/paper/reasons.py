"""The likely reasons for a difference from the paper. Each says where it can apply."""

from collections.abc import Iterator

from askac_core.agents.recipe import Recipe, both_presets
from askac_core.experiments.paper.cells import Cell, Part
from askac_core.experiments.paper.printed import PROPOSED
from askac_core.worlds.catalog import load_world

_CUT_SHORT = "These runs are shorter than the paper's, so exploration has not died away."
_DERIVED = "The reduction is worked out from the results to its left, and differs as they do."
_BASELINE = (
    "The paper gives no parameters for this baseline. Ours is built from its description and "
    "tuned, and shares ASKA's subpolicies and its skill to the goal."
)
_SELDOM_RANDOM = (
    "With the printed decay, ε is below 0.0002 by episode 9,000, so an agent that has learned the "
    "way hardly ever collides."
)
_MAP = "Our map is a reconstruction of the paper's."
_DECAY = "The paper does not say how fast ε decays."
_BELOW_OPTIMUM = (
    "The paper's value is below the shortest mean ride, {optimum:.2f} steps, so its random starts "
    "were short ones or were drawn in another way."
)
_DISCOUNT = (
    "At γ = {gamma:g} the shortest path is worth −{cost:.1f} from the start, less than the 0 at "
    "which values begin. A choice that has not been tried then looks better than the right one."
)
_TIES = (
    "Once learned, a skill is worth just as much as the same moves chosen one by one (Eq. 3), "
    "so nothing favours fewer decisions. Tied skills also keep the entropy high."
)
_ONE_RUN = "The paper's value is from a single run, and the height of a tree varies with the seed."
_LARGE_REGIONS = (
    "Tuning gave it large initiation sets, so that its skill to the goal covers much of the way."
)
_UNDERTRAINED = (
    "A subpolicy is trained once, for {episodes} episodes at α = {alpha:g}. That can leave it "
    "wrong in parts of a large initiation set."
)
_OUR_DEFAULTS = "Our defaults are not the printed parameters: {changes}."
_OPEN = (
    "The paper leaves open the first value of a skill or a complex, and when not to couple. We "
    "have not isolated the cause of this difference."
)


def reasons(part: Part, cell: Cell, line: str) -> list[str]:
    """For the result of one preset. There is at least one wherever it differs."""
    if not cell.differs(line):
        return []
    if cell.measure == "reduction":
        return [_DERIVED]
    return list(_that_apply(part, cell, line)) or [_OPEN]


def _that_apply(part: Part, cell: Cell, line: str) -> Iterator[str]:
    if part.cut_short and cell.standing(line) == "worse":
        yield _CUT_SHORT
    yield from _of_the_agent(cell, line)
    yield from _of_the_parameters(cell, line)
    yield from _of_the_world(cell)


def _of_the_agent(cell: Cell, line: str) -> Iterator[str]:
    standing = cell.standing(line)
    if cell.measure == "success" and standing == "better":
        yield _SELDOM_RANDOM
    elif cell.agent in ("options", "bc", "scc", "mmsc"):
        yield _BASELINE
    if cell.agent in ("bc", "scc") and standing == "better":
        yield _LARGE_REGIONS
    counts_decisions = cell.measure in ("decisions", "reward")
    if cell.agent in PROPOSED and counts_decisions and cell.standing("default") == "worse":
        yield _TIES
    if cell.measure == "tree_height":
        yield _ONE_RUN


def _of_the_parameters(cell: Cell, line: str) -> Iterator[str]:
    """These explain nothing where both presets are about as far from the paper."""
    theirs, ours = cell.ours["paper"], cell.ours["default"]
    if cell.agent == "q-learning" or not (theirs.low > ours.high or theirs.high < ours.low):
        return
    world = load_world(cell.world)
    params, standing = Recipe.make(world, preset="paper").params, cell.standing(line)
    if line == "default" and standing != "worse":
        yield _OUR_DEFAULTS.format(changes=_changes(cell.world))
    if line == "paper" and standing == "worse" and not cell.world.startswith("collision"):
        value = _value_of_start(params.gamma, world.optimal_steps or 0, params.reward_scale)
        if cell.world != "taxi" and value < 0:
            yield _DISCOUNT.format(gamma=params.gamma, cost=-value)
        yield _UNDERTRAINED.format(episodes=params.subpolicy_episodes, alpha=params.alpha)


def _of_the_world(cell: Cell) -> Iterator[str]:
    is_flat, optimum = cell.agent == "q-learning", load_world(cell.world).optimal_steps or 0
    if is_flat and not cell.world.startswith("collision"):
        yield _DECAY
    if cell.world != "taxi" and (is_flat or cell.measure == "communities"):
        yield _MAP
    counts_steps = is_flat or cell.measure == "steps"
    if cell.world == "taxi" and counts_steps and cell.paper and cell.paper.high < optimum:
        yield _BELOW_OPTIMUM.format(optimum=optimum)


def _value_of_start(gamma: float, steps: float, goal_reward: float) -> float:
    """In the rooms, where each step but the last costs 1."""
    at_goal = gamma ** (steps - 1)
    return at_goal * goal_reward - (1 - at_goal) / (1 - gamma)


def _changes(world: str) -> str:
    ours, theirs = both_presets(world)
    words = {"gamma": f"γ = {ours.gamma:.3g}", "temperature": f"τ = {ours.temperature:.3g}"}
    differing = [
        word for name, word in words.items() if getattr(ours, name) != getattr(theirs, name)
    ]
    return ", ".join([*differing, "subpolicies solved on the learned model"])
