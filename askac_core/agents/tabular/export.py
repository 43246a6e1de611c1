"""A tabular agent's options, as objects that work without it."""

from typing import Any

import numpy as np

from askac_core.agents.saved_skills import Skills
from askac_core.agents.tabular.q_learning import Flat
from askac_core.compiled import Records, copied
from askac_core.skills.forecast import prepare_all
from askac_core.skills.option import MAX_NAME, Complex, Option, policy_rows
from askac_core.skills.option_set import places_in
from askac_core.skills.repertoire import Repertoire
from askac_core.worlds.base import DiscreteWorld


def exported(repertoire: Repertoire, solver: Any, flat: Flat, world: DiscreteWorld) -> Skills:
    """Every option that is alive, with its policy solved on a copy of the table."""
    table = repertoire.table
    table = table._replace(options=copied(table.options), entries=copied(table.entries))
    prepare_all(solver, table, flat.graph, flat.generator.copy(), False)
    given = dict(zip(repertoire.given_ids.tolist(), repertoire.given.options(), strict=True))

    def entries_of(option: int) -> Records:
        return table.entries[table.options["start"][option] : table.options["stop"][option]]

    options: dict[int, Option] = {}
    alive = np.flatnonzero(table.options["alive"])
    rows = table.options[["first", "second", "subgoal", "size"]][alive].tolist()
    for option, (first, second, subgoal, size) in zip(alive.tolist(), rows, strict=True):
        entries = entries_of(option)
        goal = f" to {world.state_name(subgoal)}" if subgoal >= 0 else ""
        if size == 1 and option in given:
            options[option] = given[option]
        elif size == 1:
            leading = entries[entries["hops"] > 0]
            policy = policy_rows(leading["state"], leading["action"])
            options[option] = Option.of_rows(
                policy, np.array([subgoal], np.int32), goal[1:MAX_NAME]
            )
        else:
            parts = options[first], options[second]
            name = given[option].name if option in given else f"{size} skills{goal}"[:MAX_NAME]
            policy = _running_through(entries["state"], entries_of(first), *parts)
            options[option] = Complex.of_rows(policy, parts[1].end_states, name, parts)
    return Skills.of(options.values(), world)


def _running_through(starts: Records, entries: Records, first: Option, second: Option) -> Records:
    """The policy of a complex: its starts from which the second part is not known to be missed."""
    joints = entries["end"][entries["state"].searchsorted(starts)]
    follows = places_in(second.rows["state"][~second.rows["passing"]], joints) >= 0
    begins = places_in(first.rows["state"], starts) >= 0
    policy = policy_rows(starts[begins & (follows | (joints < 0))])
    policy["part"] = 0
    return policy
