"""MMSC (Setyawan and others): in each obstacle-free block, a skill to the best state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.agents.baselines.discovery import NONE
from askac_core.agents.baselines.floor_plan import FloorPlan, GivenRegions, MappedWorld
from askac_core.params import Params
from askac_core.skills.interfaces import Experience, Subgoals
from askac_core.skills.subgoals import serving


class Blocks(GivenRegions):
    def draw(self, world: MappedWorld, params: Params) -> NDArray[Any]:
        """Cover the floor with rectangles, each as wide and then as deep as it can be."""
        plan, side = FloorPlan.of(world), params.block_size
        blocks, free, count = np.full(world.size, NONE), plan.states != NONE, 0
        # Narrow places come last, or a strip from each door would cut the room behind it in two.
        roomy = plan.open_east & plan.open_south
        for top, left in np.vstack([np.argwhere(roomy), np.argwhere(free & ~roomy)]).tolist():
            if not free[top, left]:
                continue
            right, bottom = left + 1, top + 1
            while right - left < side and plan.open_east[top, right - 1] and free[top, right]:
                right += 1
            while (
                bottom - top < side
                and plan.open_south[bottom - 1, left:right].all()
                and free[bottom, left:right].all()
                and plan.open_east[bottom, left : right - 1].all()
            ):
                bottom += 1
            free[top:bottom, left:right] = False
            blocks[plan.states[top:bottom, left:right]] = count
            count += 1
        return blocks

    def next_detection(self, episodes_ended: int, params: Params) -> int:
        """When to look again: the best states change after the graph has stopped growing."""
        return (episodes_ended // params.block_review + 1) * params.block_review


def best_state_subgoals(blocks: NDArray[Any], seen: Experience, params: Params) -> Subgoals:
    """A skill to the best state of each macrostate: a block and the states one step out of it."""
    moves, goals = seen.transitions(), seen.goals()
    moves = moves[(blocks[moves["state"]] != NONE) & (blocks[moves["next_state"]] != NONE)]
    block, state = blocks[moves["state"]], moves["next_state"]
    values = seen.values().copy()
    values[goals] = np.inf  # nothing is learned at a state where the episode ends
    best_first = np.argsort(-values[state], kind="stable")
    served, first = np.unique(block[best_first], return_index=True)
    return serving(state[best_first[first]], served, blocks, goals)
