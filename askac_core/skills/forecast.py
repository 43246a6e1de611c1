"""What an option will bring, worked out on the learned model: its reward, its steps and its end."""

from typing import Any

from askac_core.compiled import NONE, Ints, Record, Records, helper, kernel
from askac_core.graphs.transitions import END, TransitionGraph, commonest_outcome
from askac_core.skills.region import OUTSIDE, UNREACHED, SkillRegion, search_back
from askac_core.skills.subpolicy import MAX_SWEEPS, SETTLED, find_policy
from askac_core.skills.table import OptionTable, find_entry, find_start, skill_of

MAX_HOPS = 2**15 - 1
_ON_THE_WAY = -2  # in place of a number of hops: the route that is being followed has been here


@kernel
def prepare(
    solver: Any, table: OptionTable, graph: TransitionGraph, generator: Ints, option: int
) -> int:
    """Bring an option's policy and forecast up to date. Returns the training steps that it took."""
    steps = 0
    for position in range(table.options[option].size):
        skill = table.options[skill_of(table, option, position)]
        entries = table.entries[skill.start : skill.stop]
        if not skill.ready and skill.given:
            forecast_policy(solver.region, solver.task, graph, entries)
        elif not skill.ready:
            solver.region.order[0] = skill.subgoal
            steps += solve_policy(solver, graph, generator, 1, entries)
        skill.ready = True

    me = table.options[option]
    if not me.ready:
        for entry in table.entries[me.start : me.stop]:
            state = entry.state
            forecast = forecast_from(table, option, state, solver.task.sums_rewards)
            entry.reward, entry.discount, entry.hops, entry.end, entry.at_goal = forecast
            first = find_entry(table, skill_of(table, option, 0), state)
            entry.action = table.entries[first].action
        me.ready = True
    return steps


@kernel
def solve_policy(
    solver: Any, graph: TransitionGraph, generator: Ints, targets: int, entries: Records
) -> int:
    """Give entries their actions and forecasts towards the first states of the region's order.

    An entry from which no way is known gets negative hops. Returns the training steps.
    """
    region, cells = solver.region, solver.region.cells
    for entry in entries:
        cells[entry.state].hops = UNREACHED
    states = region.order[targets : search_back(region, graph, targets)]
    steps = find_policy(solver, graph, states, generator)
    _evaluate(region, solver.task, graph, states, False)
    for entry in entries:
        cell = cells[entry.state]
        entry.action, entry.hops = cell.action, min(cell.hops, MAX_HOPS)
        entry.reward, entry.discount = cell.reward, cell.discount
        cell.hops = OUTSIDE
    for target in region.order[:targets]:
        cells[target].target = False
    return steps


@kernel
def forecast_policy(
    region: SkillRegion, task: Record, graph: TransitionGraph, entries: Records
) -> None:
    """Fill in the forecasts of a skill whose entries have their actions."""
    cells, done = region.cells, 0
    for index, entry in enumerate(entries):
        cell = cells[entry.state]
        cell.hops, cell.action, cell.target, cell.cost = UNREACHED, entry.action, entry.stops, index
    for entry in entries:
        if cells[entry.state].hops == UNREACHED:
            done = _follow_to_end(region, graph, entries, entry.state, done)
    _evaluate(region, task, graph, region.order[:done], True)
    for entry in entries:
        cell = cells[entry.state]
        entry.reward, entry.discount = cell.reward, cell.discount
        cell.hops, cell.target = OUTSIDE, False


@helper
def _follow_to_end(
    region: SkillRegion, graph: TransitionGraph, entries: Records, state: int, done: int
) -> int:
    """Set the end and the hops of each entry on the likeliest route from a state.

    Adds their states to the region's order, last first, and returns its new length. Each cell's
    `cost` holds the place of its entry.
    """
    cells, order, count = region.cells, region.order, done
    end, at_goal, hops = NONE, False, len(entries)  # as far as is known, it could visit them all
    while True:
        cells[state].hops, order[count], count = _ON_THE_WAY, state, count + 1
        index = commonest_outcome(graph, state, cells[state].action)
        if index == END:
            break
        outcome = graph.outcomes[index]
        state, after = outcome.next_state, cells[outcome.next_state]
        if outcome.terminal or after.target or after.hops == OUTSIDE:
            end, at_goal, hops = state, outcome.success, 0
        elif after.hops > 0:
            known = entries[int(after.cost)]
            end, at_goal, hops = known.end, known.at_goal, known.hops
        elif after.hops == UNREACHED:
            continue
        elif not graph.totals.random:
            hops = 0  # it goes round for ever, so it is soon stopped
        break

    for offset in range((count - done) // 2):
        low, high = done + offset, count - 1 - offset
        order[low], order[high] = order[high], order[low]
    for passed in order[done:count]:
        hops = min(hops + 1, MAX_HOPS)
        entry = entries[int(cells[passed].cost)]
        entry.end, entry.at_goal, entry.hops, cells[passed].hops = end, at_goal, hops, hops
    return count


@helper
def _evaluate(
    region: SkillRegion, task: Record, graph: TransitionGraph, states: Ints, leaving_ends: bool
) -> None:
    """Policy evaluation: the expected reward on the way, and the expected γᵏ on arriving.

    Leaving the region counts as an arrival if `leaving_ends`, and else as staying put.
    """
    cells, gamma = region.cells, task.step_gamma
    for state in states:
        cells[state].reward = cells[state].discount = 0.0
    for _ in range(MAX_SWEEPS):
        settled = True
        for state in states:
            cell = cells[state]
            pair = graph.pairs[state, cell.action]
            reward = discount = 0.0
            index = pair.first_outcome
            while index != END:
                outcome = graph.outcomes[index]
                share, after = outcome.count / pair.tries, cells[outcome.next_state]
                arrived = after.target or (leaving_ends and after.hops == OUTSIDE)
                after = after if after.hops > 0 else cell
                if task.sums_rewards or arrived or outcome.terminal:
                    reward += share * outcome.reward
                if not outcome.terminal and arrived:
                    discount += share * gamma
                elif not outcome.terminal:
                    reward += share * gamma * after.reward
                    discount += share * gamma * after.discount
                index = outcome.next_of_pair
            change = abs(reward - cell.reward) / task.reward_scale
            settled &= change + abs(discount - cell.discount) <= SETTLED
            cell.reward, cell.discount = reward, discount
        if settled:
            break


@kernel
def forecast_from(
    table: OptionTable, option: int, state: int, sums_rewards: bool
) -> tuple[float, float, int, int, bool]:
    """Reward, discount, hops, end and success of an option whose skills are ready."""
    reward, discount, hops, at_goal = 0.0, 1.0, 0, False
    for position in range(table.options[option].size):
        index = find_start(table, skill_of(table, option, position), state)
        if index == END or at_goal:
            break
        entry = table.entries[index]
        reward = reward * sums_rewards + discount * entry.reward
        discount *= entry.discount
        hops += entry.hops
        state, at_goal = entry.end, entry.at_goal
    return reward, discount, min(hops, MAX_HOPS), state, at_goal


@kernel
def route(table: OptionTable, graph: TransitionGraph, option: int, state: int, states: Ints) -> int:
    """Write where a ready option goes if each action has its commonest outcome. Counts them."""
    states[0], count = state, 1
    for position in range(table.options[option].size):
        skill = skill_of(table, option, position)
        entry, me = find_start(table, skill, state), table.options[skill]
        while True:
            if entry == END or count == len(states):
                return count
            index = commonest_outcome(graph, state, table.entries[entry].action)
            if index == END:
                return count
            states[count] = state = graph.outcomes[index].next_state
            count, entry = count + 1, find_entry(table, skill, state)
            if state == me.subgoal or (me.given and (entry == END or table.entries[entry].stops)):
                break
    return count


@kernel
def prepare_all(
    solver: Any, table: OptionTable, graph: TransitionGraph, generator: Ints, only_given: bool
) -> int:
    """Prepare every option that is alive, or just those that are or hold a given skill."""
    steps = 0
    for option in range(len(table.options)):
        me = table.options[option]
        if me.alive and not me.ready and (me.given or not only_given):
            steps += prepare(solver, table, graph, generator, option)
    return steps
