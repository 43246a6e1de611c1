"""The likely reasons for a difference from the paper. Each says where it can apply."""

from collections.abc import Iterator

from askac_core.agents.recipe import Recipe
from askac_core.experiments.paper.cells import Cell, Part
from askac_core.worlds.catalog import load_world

_CUT_SHORT = "These runs are shorter than the paper's, so exploration has not died away."
_DERIVED = "The reduction is worked out from the results to its left, and differs as they do."
_BASELINE = (
    "The paper gives no parameters for this baseline. Ours is built from its description and "
    "tuned, and shares ASKA's subpolicies and its skill to the goal."
)
_QUOTED = (
    "The paper's runs for this table are of ASKA and ASKAC; it does not say how the other columns "
    "were obtained. Our collision maps are reconstructions."
)
_MAP = "Our maps are reconstructions, and the paper does not say how fast ε decays."
_BELOW_OPTIMUM = (
    "The paper's value is below the shortest mean ride, {optimum:.2f} steps, so its random starts "
    "were short ones or were drawn in another way."
)
_DISCOUNT = (
    "At γ = {gamma:g} the shortest path is worth −{cost:.1f} from the start, less than the 0 at "
    "which values begin. A choice that has not been tried then looks better than the right one."
)
_TIES = (
    "Discounted by the step (Eq. 3), a skill is worth just as much as the same moves chosen one by "
    "one, so nothing favours fewer decisions. Tied skills also keep the entropy high."
)
_ONE_RUN = "The paper's value is from a single run, and the height of a tree varies with the seed."
_LARGE_REGIONS = (
    "Tuned, it has large initiation sets, so that its skill to the goal covers much of the way."
)
_UNDERTRAINED = (
    "A subpolicy is trained once, for {episodes} episodes at α = {alpha:g}. That leaves it wrong "
    "in parts of a large initiation set."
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
    return list(_that_apply(part, cell, line)) or [_MAP if cell.agent == "q-learning" else _OPEN]


def _that_apply(part: Part, cell: Cell, line: str) -> Iterator[str]:
    world, worse = load_world(cell.world), cell.standing(line) == "worse"
    params = Recipe.make(world, preset=line).params
    optimum, proposed = world.optimal_steps or 0, cell.agent in ("aska", "askac")
    collides, counts_steps = (
        world.source.options,
        cell.measure == "steps" or cell.agent == "q-learning",
    )

    if part.cut_short and worse:
        yield _CUT_SHORT
    if not proposed and cell.agent != "q-learning":
        yield _BASELINE
    if cell.agent in ("bc", "scc") and not worse:
        yield _LARGE_REGIONS
    if worse and line == "paper" and (cell.agent in ("bc", "scc") or cell.at == "rho 0.05"):
        yield _UNDERTRAINED.format(episodes=params.subpolicy_episodes, alpha=params.alpha)
    if not proposed and collides:
        yield _QUOTED
    if worse and cell.world == "taxi" and counts_steps and cell.paper and cell.paper.high < optimum:
        yield _BELOW_OPTIMUM.format(optimum=optimum)
    value = _value_of_start(params.gamma, optimum, params.reward_scale)
    if worse and "rooms" in cell.world and not collides and value < 0:
        yield _DISCOUNT.format(gamma=params.gamma, cost=-value)
    if worse and proposed and cell.measure in ("decisions", "reward") and not part.cut_short:
        yield _TIES
    if cell.measure == "tree_height":
        yield _ONE_RUN
    if proposed and line == "default" and not worse:
        yield _OUR_DEFAULTS.format(changes=_changes(cell.world))


def _value_of_start(gamma: float, steps: float, goal_reward: float) -> float:
    """In the rooms, where each step but the last costs 1."""
    at_goal = gamma ** (steps - 1)
    return at_goal * goal_reward - (1 - at_goal) / (1 - gamma)


def _changes(world: str) -> str:
    ours, theirs = (Recipe.make(world, preset=preset).params for preset in ("default", "paper"))
    words = {"gamma": f"γ = {ours.gamma:.3g}", "temperature": f"τ = {ours.temperature:.3g}"}
    differing = [
        word for name, word in words.items() if getattr(ours, name) != getattr(theirs, name)
    ]
    return ", ".join([*differing, "subpolicies solved on the learned model"])
