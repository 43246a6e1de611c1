"""Whether a stored sweep may go on: is the same one asked for, and would its runs repeat?"""

from typing import Any

from askac_core.experiments.sweeps.plans import FOREIGN, SweepPlan, Worlds, code_digest


def what_differs(asked: SweepPlan, stored: SweepPlan) -> str:
    """Name what sets a sweep apart from the stored one, such as "seeds".

    Empty if the same sweep is asked for, or the same with more seeds.

    What neither of them chose may differ: that is a default, which a release may change.
    """
    # Format 1 kept too little of an environment to compare. Its runs are made again instead.
    vague = stored.layout.checksum_start is None and stored.world.kind in FOREIGN
    ours, theirs = _outline(asked, vague), _outline(stored, vague)
    if parts := [part for part in ours if ours[part] != theirs[part]]:
        return " and ".join(parts)
    if asked.seeds[: len(stored.seeds)] != stored.seeds:
        return "seeds"
    runs = range(len(asked.conditions))
    return "" if all(_chose_alike(asked, stored, run) for run in runs) else "parameters"


def runs_to_check(plan: SweepPlan, pending: list[int], worlds: Worlds) -> list[int]:
    """Finished runs to make again, wherever other code might now give other numbers.

    Conditions that differ only in numbers share one.
    """
    is_unchanged = not plan.plugins and plan.code == code_digest()
    samples: dict[object, int] = {}
    for run in sorted(set(range(plan.size)).difference(pending)):
        world = worlds[name := plan.world_name(run)]
        if world.repeats and (world.source.kind in FOREIGN or not is_unchanged):
            own = plan.differences[run % len(plan.differences)].items()
            kind = name, *(pair for pair in own if isinstance(pair[1], str | bool))
            samples.setdefault(kind, run)
    return list(samples.values())


def _outline(plan: SweepPlan, vague: bool) -> dict[str, Any]:
    worlds = [
        (name, world.source.model_dump(exclude={"options"} if vague else None))
        for name, world in plan.worlds.items()
    ]
    axes = [(axis, plan.axes[axis]) for axis in (plan.compared, *plan.varied)]
    return {"worlds": worlds, "conditions": axes, "windows": plan.windows, "plug-ins": plan.plugins}


def _chose_alike(asked: SweepPlan, stored: SweepPlan, run: int) -> bool:
    """Whether what only one of two plans chose is what the other took by default."""
    ours, theirs = asked.chosen(run), stored.chosen(run)
    if ours == theirs:
        return True
    now, then = asked.stored_params(run).model_dump(), stored.stored_params(run).model_dump()
    return all((now | ours).get(name) == (then | theirs).get(name) for name in ours | theirs)
