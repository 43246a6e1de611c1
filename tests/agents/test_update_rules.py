"""Intra-option learning and both discounts, against plain Python that shares no code with them.

The agent first wanders until it knows every move, so that its skills stay as they are.
"""

from itertools import pairwise

import pytest

from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.worlds.catalog import read_world

ROOMS = read_world("S..#...\n.......\n...#..G")
GAMMA = 0.9
SETTINGS = {
    "preset": "paper",  # none of our departures, but for solved subpolicies
    "subpolicy": "solved",
    "gamma": GAMMA,
    "epsilon": 1,
    "epsilon_decay": 1,
    "rho": 1,
    "slip": 0,
    "max_steps": 10_000,
    "episodes": 10_000,
    "entropy_threshold": 20,
    "temperature": 100,
    "coupling_after": 50,
    "max_complexes": 2,
    "seed": 0,
}


def settled(agent, episodes, **choices):
    learner = Recipe.make(ROOMS, agent=agent, **SETTINGS, **choices).learner()
    learner.advance(Until(episodes=episodes))
    assert len(learner.agent.graph.transitions()) == 18 * 4  # every move from every open cell
    return learner


def values_of(learner):
    """Q by state, and then by ("action", index) or ("option", id)."""
    nodes = learner.snapshot().nodes
    reports = map(learner.describe_state, nodes["state"][~nodes["goal"]].tolist())
    return {
        report.state: {("action", a): q for a, q in enumerate(report.action_values)}
        | {("option", o): q for o, q in zip(report.options, report.option_values, strict=True)}
        for report in reports
    }


def options_of(learner):
    """The policy of each plain skill, and the skills and subgoals of every option."""
    alive = learner.snapshot().options["alive"].nonzero()[0].tolist()
    reports = {option: learner.agent.describe_option(option, None) for option in alive}
    policies = {
        option: dict(zip(report.initiation, report.actions, strict=True))
        for option, report in reports.items()
        if len(report.skills) == 1
    }
    return policies, reports


def trace(learner, steps):
    """Each step, with the state that it led to, or None at the goal."""
    rows = [learner.trace()[0] for _ in range(steps)]
    while not learner.deciding:
        rows.append(learner.trace()[0])
    for row, later in pairwise([*rows, {"state": learner.agent.state}]):
        row["next"] = None if row["episode_ended"] else later["state"]
        row["last"] = later.get("decision", True)  # of its action or option
    return rows


def best(q, state):
    return 0.0 if state is None else max(q[state].values())


def assert_same(ours, oracle):
    assert ours.keys() == oracle.keys()
    for state in ours:
        assert ours[state] == pytest.approx(oracle[state]), f"at state {state}"


@pytest.mark.parametrize("agent", ["aska", "askac"])
@pytest.mark.parametrize(
    ("discount", "intra_option"), [("step", False), ("step", True), ("decision", False)]
)
def test_every_update_of_a_trace(agent, discount, intra_option):
    alpha = 0.005  # values are still far from their limits, so a wrong update shows
    learner = settled(agent, 300, alpha=alpha, discount=discount, intra_option=intra_option)
    q, (policies, reports) = values_of(learner), options_of(learner)
    assert len(policies) >= 3
    assert len(reports) - len(policies) == (2 if agent == "askac" else 0)

    def update(state, choice, target):
        q[state][choice] += alpha * (target - q[state][choice])

    for row in trace(learner, 600):
        state, action, reward, after = row["state"], row["action"], row["reward"], row["next"]
        ahead = best(q, after)
        if row["decision"]:
            origin, rewards = state, []
        rewards.append(reward)
        if intra_option or not row["options"]:
            update(state, ("action", action), reward + GAMMA * ahead)
        for skill, policy in policies.items():
            if intra_option and policy.get(state) == action:
                onward = q[after]["option", skill] if after in policy else ahead
                update(state, ("option", skill), reward + GAMMA * onward)
        if row["options"] and row["last"]:
            update(origin, ("option", row["options"][0]), backed_up(rewards, ahead, discount))

    assert options_of(learner)[0] == policies
    assert_same(values_of(learner), q)


def backed_up(rewards, ahead, discount):
    if discount == "decision":
        return sum(rewards) + GAMMA * ahead
    return sum(GAMMA**k * r for k, r in enumerate(rewards)) + GAMMA ** len(rewards) * ahead


@pytest.mark.parametrize("agent", ["aska", "askac"])
@pytest.mark.parametrize(
    ("discount", "intra_option"), [("step", False), ("step", True), ("decision", False)]
)
def test_values_end_where_value_iteration_does(agent, discount, intra_option):
    learner = settled(agent, 2_000, alpha=1, discount=discount, intra_option=intra_option)
    ours, (policies, reports) = values_of(learner), options_of(learner)
    moves = {(r["state"], r["action"]): (r["reward"], r["next"]) for r in every_move()}

    def outcome(state, choice):
        """The rewards on the way, and where the choice ends."""
        kind, index = choice
        if kind == "action":
            reward, state = moves[state, index]
            return [reward], state
        rewards = []
        for skill, subgoal in zip(reports[index].skills, reports[index].subgoals, strict=True):
            while state not in (subgoal, None):
                reward, state = moves[state, policies[skill][state]]
                rewards.append(reward)
        return rewards, state

    model = {state: {choice: outcome(state, choice) for choice in ours[state]} for state in ours}
    q = {state: dict.fromkeys(choices, 0.0) for state, choices in model.items()}
    for _ in range(50):
        q = {
            state: {c: backed_up(rs, best(q, end), discount) for c, (rs, end) in choices.items()}
            for state, choices in model.items()
        }
    assert_same(ours, q)


def every_move():
    """From the map itself: a wall or the rim blocks a move, and only the goal pays."""
    states = {tuple(map(round, ROOMS.positions[state])): state for state in range(ROOMS.size)}
    floor = {at: state for at, state in states.items() if at not in {(3, 0), (3, 2)}}
    shifts = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}
    for (x, y), state in floor.items():
        for action, name in enumerate(ROOMS.actions):
            at = x + shifts[name][0], y + shifts[name][1]
            reward, after = (1000, None) if at == (6, 2) else (-1, floor.get(at, state))
            yield {"state": state, "action": action, "reward": reward, "next": after}
