"""Every move of a layout, found by trying each action in each state."""

from typing import Any

import numpy as np

from askac_core.worlds.base import FAILURE, GOING, SUCCESS
from askac_core.worlds.cells import FLOOR, GOAL, LAVA, SYMBOLS, WALL
from askac_core.worlds.listed.listing import OUTCOME, Listing
from askac_core.worlds.minigrid.layout import FixedLayout, State
from askac_core.worlds.minigrid.stages import Thing, node_position, sheets_of

MOST_STATES = 40_000
ACTIONS = ("turn left", "turn right", "forward", "pick up", "drop", "toggle", "done")

_DROP = ACTIONS.index("drop")
_KINDS = {"wall": WALL, "goal": GOAL, "lava": LAVA}
_RHO = 0.25  # with four states in a cell, this gives about one community for a room and stage
_LATENESS = 0.9  # MiniGrid takes this much off the goal's reward of 1 over its time limit


def listing_of(layout: FixedLayout, drop: bool | None, env_id: str) -> Listing | None:
    """List every move of a layout.

    Returns None where the moves are too many, are random, or depend on more than a `State` holds.
    """
    inner = layout.inner
    stepper = type(inner).step.__module__
    if not stepper.startswith("minigrid.") or "babyai" in stepper or "dynamic" in stepper:
        return None
    start, _ = layout.reset()
    things = [Thing(t.type, t.color, _home(inner, t)) for t in layout.things]
    plan = np.array([SYMBOLS[_KINDS.get(getattr(t, "type", ""), FLOOR)] for t in inner.grid.grid])
    for drops in (False, True) if drop is None else (drop,):
        if (explored := _explored(layout, start, drops)) is None:
            return None
        states, outcomes = explored
        if SUCCESS in outcomes["ending"]:
            break

    step_reward = -_LATENESS / inner.max_steps
    endings = [outcomes["ending"] == SUCCESS, outcomes["ending"] == FAILURE]
    outcomes["reward"] = step_reward + np.select(endings, [1, -1], 0)
    # Some layouts fill little of their grid.
    places = [place for place in start[3] if isinstance(place, tuple)]
    cells = np.array([state[:2] for state in states] + places)
    left, top = np.maximum(cells.min(axis=0) - 1, 0).tolist()
    right, bottom = (cells.max(axis=0) + 2).tolist()
    rows = plan.reshape(inner.height, inner.width)[top:bottom, left:right]
    stages = list(dict.fromkeys(state[3] for state in states))
    sheets = sheets_of(things, stages, *rows.shape[::-1])
    notes = [
        f"Every episode has the same layout, seen whole: that of layout_seed={layout.layout_seed}. "
        "A success returns what MiniGrid pays, and a failure costs 1."
    ]
    if not drops and any(thing.kind != "door" for thing in things):
        notes.append("Drop is not allowed, as the task does not need it; ?drop=true allows it.")
    return Listing(
        states=list(states),
        actions=list(ACTIONS),
        outcomes=outcomes,
        starts=[0],
        positions=[
            (sheets[stage].x + across, sheets[stage].y + down)
            for x, y, direction, stage in states
            for across, down in [node_position(x - left, y - top, direction)]
        ],
        step_reward=step_reward,
        defaults={"reward_scale": 1.0, "max_steps": int(inner.max_steps), "rho": _RHO},
        notes=notes,
        minigrid={
            "id": env_id,
            "corner": [left, top],
            "plan": list(map("".join, rows)),
            "things": list(map(list, things)),
            "sheets": list(map(list, dict.fromkeys(sheets.values()))),
        },
    )


def _home(inner: Any, thing: Any) -> tuple[int, int] | None:
    return divmod(inner.grid.grid.index(thing), inner.width)[::-1] if thing.type == "door" else None


def _explored(layout: FixedLayout, start: State, drops: bool) -> tuple[list[State], Any] | None:
    """The states in the order of their distance from the start, and the OUTCOME rows."""
    can_carry = any(thing.type != "door" for thing in layout.things)
    actions = [a for a in range(len(ACTIONS)) if a != _DROP or drops or not can_carry]
    numbers, going, queued, rows = {start: 0}, [start], {start}, []
    for state in going:
        number = numbers[state]
        for action in actions:
            then, reward, terminated = layout.attempt(state, action)
            ending = GOING if not terminated else SUCCESS if reward > 0 else FAILURE
            rows.append((number, action, numbers.setdefault(then, len(numbers)), ending, 1, 0.0))
            # Under another task the goal's square is floor, so the moves from it are listed too.
            goes_on = not terminated or (ending == SUCCESS and then[:2] != state[:2])
            if goes_on and then not in queued:
                queued.add(then)
                going.append(then)
        if len(numbers) > MOST_STATES:
            return None
    outcomes = np.array(rows, OUTCOME)
    return list(numbers), outcomes[np.argsort(outcomes["state"], kind="stable")]
