"""The timeline, against a bare learner that is only ever stepped forward."""

import io
import json
import random
from itertools import islice

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askac_core as askac
from askac_core.agents.learner import Until
from askac_core.agents.recipe import Recipe
from askac_core.session import blocks, checkpoints
from askac_core.session.parts import unpack
from askac_core.session.player import ReplayError
from askac_core.session.session import UNITS
from askac_core.session.store import Store
from askac_core.worlds.edit import toggle_wall

QUICK = {"episodes": 60, "entropy_threshold": 1.5, "coupling_after": 3}


@pytest.fixture
def session():
    return askac.Session("two-rooms", **QUICK)


@pytest.fixture
def finished(session):
    session.run()
    assert len(session.couplings) > 1
    return session


@pytest.fixture
def many_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpoints.Checkpoints, "are_due", lambda *_: True)


def straight_to(step, recording):
    learner = recording.recipe.learner()
    for change in recording.interventions:
        if change.step <= step:
            learner.advance(Until(step=change.step))
            learner.apply(change)
    learner.advance(Until(step=step))
    return learner


def test_a_session_is_the_same_run_as_askac_run(finished):
    result = askac.run("two-rooms", **QUICK)
    assert (finished.history, finished.snapshot) == (result.history, result.snapshot)
    assert finished.finished


MOVES = st.one_of(
    st.tuples(st.just("step"), st.sampled_from(UNITS), st.integers(-3, 3)),
    st.tuples(st.just("seek"), st.integers(0, 9000)),
    st.tuples(st.just("rho"), st.sampled_from([0.2, 1.0, 3.0])),
    st.tuples(st.just("entropy_threshold"), st.sampled_from([0.1, 2.0])),
    st.tuples(st.just("gamma"), st.sampled_from([0.9, 0.99])),
    st.tuples(st.just("episodes"), st.just(80)),
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(MOVES, min_size=4, max_size=12), st.sampled_from(["askac", "askac-plus"]))
def test_back_then_forward_gives_the_same_state_across_changes(moves, agent):
    session = askac.Session("two-rooms", agent=agent, **QUICK)
    session.player.checkpoints.are_due = lambda *_: True
    for name, *arguments in moves:
        if name in ("step", "seek"):
            getattr(session, name)(*arguments)
        else:
            session.change(**{name: arguments[0]})
        here, before = session.position, session.snapshot
        assert before == straight_to(here, session.recording).snapshot()
        session.seek(here // 3)
        session.seek(here)
        assert session.snapshot == before
    end = session.recording.end
    assert session.history == straight_to(end, session.recording).take_history()


def test_steps_by_decision_stop_at_every_decision_both_ways(finished):
    start = finished.seek(episode=55).step
    learner, decisions = straight_to(start, finished.recording), []
    while not learner.finished:
        learner.advance(Until(step=learner.moment.step + 1))
        decisions += [learner.moment.step] * learner.deciding
    assert len(decisions) < learner.moment.step - start
    assert [finished.step("decision").step for _ in decisions] == decisions
    assert [finished.step("decision", -1).step for _ in decisions] == [*decisions[-2::-1], start]


@pytest.mark.parametrize("by", ["communities", "coupling"])
def test_steps_by_event_visit_each_one_whether_recorded_or_not(session, by):
    run = askac.run("two-rooms", **QUICK)
    steps = sorted({event.step for event in run.events if event.kind == by})
    assert [session.step(by).step for _ in steps] == steps
    assert [session.step(by, -1).step for _ in steps] == [*steps[-2::-1], 0]
    assert [session.step(by).step for _ in steps] == steps
    session.step(by)
    assert session.finished


def test_steps_by_episode_land_on_episode_starts(session):
    assert (session.step("episode", 3).episode, session.moment.episode_step) == (4, 0)
    session.step(count=5)
    assert (session.step("episode", -1).episode, session.moment.episode_step) == (4, 0)
    assert session.step("episode", -1).episode == 3
    assert session.step("episode", -99).step == session.step(count=-1).step == 0


def test_breakpoints(finished):
    last, world = finished.couplings[-1], finished.recipe.world
    for session in (askac.Session("two-rooms", **QUICK), finished):
        session.seek(0)
        at_state = askac.Breakpoint("state", state=last.state)
        at_goal = askac.Breakpoint("state", state=int(world.goals[0]))
        first = next(line for line in session.trace() if line["state"] == last.state)
        assert session.run(at_goal, at_state) in (at_goal, at_state)
        assert session.position <= first["step"] - 1 or first["step"] == 1
        session.seek(0)
        assert session.run(at_goal) == at_goal
        assert session.position == finished.history.episodes["step"][0]
        assert session.run(askac.Breakpoint("episode", episode=3))
        assert (session.moment.episode, session.moment.episode_step) == (3, 0)
        assert session.run(askac.Breakpoint("coupling", state=last.state, option=last.second))
        assert session.position == next(
            coupling.step
            for coupling in finished.couplings
            if coupling.state == last.state and last.second in (coupling.second, *coupling.skills)
        )
        assert session.run(askac.Breakpoint("episode", episode=2)) is None
        assert session.finished


def test_a_fork_with_nothing_changed_equals_its_parent(finished):
    finished.seek(finished.couplings[0].step - 1)
    fork, other = finished.fork(), finished.fork(entropy_threshold=0, max_complexes=0)
    assert fork.snapshot == finished.snapshot
    for session in (fork, other, finished):
        session.run()
    assert (fork.history, fork.snapshot) == (finished.history, finished.snapshot)
    assert not other.couplings


def test_a_change_in_the_past_shelves_the_future(finished):
    whole = finished.history
    finished.bookmark("the end")
    finished.seek(episode=10)
    finished.change(rho=finished.recipe.params.rho)
    assert not finished.shelved
    finished.change(rho=3)
    assert len(finished.history.episodes) == 9
    assert not finished.bookmarks
    [future] = finished.shelved
    assert (future.history, future.bookmarks[0].name) == (whole, "the end")
    assert finished.recipe.params.rho == 3
    finished.step(count=-1)
    assert finished.recipe.params.rho == 1


def test_more_episodes_are_added_at_the_end_wherever_one_looks(finished):
    finished.seek(100)
    finished.change(episodes=70)
    assert (finished.position, finished.shelved) == (100, [])
    finished.run()
    longer = askac.run("two-rooms", **QUICK | {"episodes": 70})
    assert np.array_equal(finished.history.episodes, longer.history.episodes)


def test_a_world_edit_is_part_of_the_history(session, many_checkpoints):
    session.seek(episode=20)
    original, edited_at = session.recipe.world, session.position
    edited = toggle_wall(original, int(original.goals[0]) - 1)
    session.edit_world(edited)
    session.run()
    end = session.snapshot
    session.seek(edited_at - 1)
    assert session.recipe.world.source == original.source
    session.run()
    assert (session.recipe.world.source, session.snapshot) == (edited.source, end)


def test_a_refused_edit_loses_nothing(finished):
    finished.seek(500)
    before, history = finished.snapshot, finished.history
    with pytest.raises(askac.InputError, match="size"):
        finished.edit_world("four-rooms")
    assert (finished.snapshot, finished.history, finished.shelved) == (before, history, [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.step("minute"), "by must be one of"),
        (lambda s: s.seek(-1), "step must be"),
        (lambda s: s.seek(1.5), "step must be"),
        (lambda s: s.seek(episode=0), "episode must be"),
        (lambda s: s.seek(), "either"),
        (lambda s: s.change(rho=0), "rho must be"),
        (lambda s: s.change(seed=1), "Restart"),
        (lambda s: s.change(episodes=2), "at least 60"),
        (lambda s: s.trace(5, 4), "last must be"),
        (lambda s: askac.Breakpoint("state"), "state must be"),
    ],
)
def test_bad_arguments_are_named(finished, call, message):
    with pytest.raises(askac.InputError, match=message):
        call(finished)


def test_a_trace_adds_up_to_the_episodes_and_moves_nothing(finished):
    finished.seek(77)
    file = io.BytesIO()
    finished.write_trace(file, 50, 52)
    lines = [json.loads(line) for line in file.getvalue().splitlines()]
    assert finished.position == 77
    assert {line["episode"] for line in lines} == {50, 51, 52}
    for row in finished.history.episodes[49:52]:
        mine = [line for line in lines if line["episode"] == row["episode"]]
        assert len(mine) == row["steps"]
        assert sum(line["decision"] for line in mine) == row["decisions"]
        assert sum(line["reward"] for line in mine) == row["reward"]
    assert any(len(line["options"]) > 1 for line in lines)


def test_checkpoints_stay_within_their_budget_and_spread(monkeypatch, many_checkpoints):
    monkeypatch.setattr(checkpoints, "MOST_BYTES", 300_000)
    session = askac.Session("two-rooms", episodes=1000)
    for episode in range(10, 1001, 10):
        session.seek(episode=episode)
    kept = session.player.checkpoints.packed
    assert sum(map(len, kept.values())) <= 300_000 or len(kept) == 10
    assert np.diff([0, *sorted(kept)]).max() < 0.7 * session.position


def test_pinball_rewinds(many_checkpoints):
    session = askac.Session("pinball-easy", episodes=6, max_steps=1500)
    session.run()
    middle = session.seek(session.position - 300).step
    assert session.snapshot == straight_to(middle, session.recording).snapshot()


def test_a_seeded_environment_rewinds(many_checkpoints):
    session = askac.Session("gym:FrozenLake-v1", episodes=100)
    session.seek(300)
    there = session.snapshot
    session.seek(600)
    session.seek(300)
    assert session.snapshot == there
    session.run()
    assert session.history == askac.run("gym:FrozenLake-v1", episodes=100).history


class Unseeded(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(9), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        state = random.SystemRandom().randrange(9)
        return state, float(state == 8), state == 8, False, {}


def test_an_environment_that_does_not_repeat_says_so_and_goes_on():
    session = askac.Session(Unseeded(), episodes=500)
    session.seek(episode=200)
    here = session.position
    unstored = session.recording.start_of(190)
    with pytest.raises(ReplayError, match="does not repeat"):
        session.seek(unstored)
    assert session.position == here
    assert session.seek(episode=2).episode == 2  # a stored snapshot
    session.seek(episode=501)
    assert session.finished


def test_a_route_is_the_last_observations_in_order():
    session = askac.Session("pinball-easy")
    seen = [line["observation"][:2] for line in islice(session.trace(), 61)]
    session.seek(60)
    assert np.allclose(session.snapshot.route, seen)


def test_an_exception_in_a_plugin_leaves_the_session_just_before_it():
    def fussy(graph):
        if len(graph) > 5:
            raise ZeroDivisionError("too many")
        return [list(graph)]

    session = askac.Session("two-rooms", detector=fussy)
    with pytest.raises(ZeroDivisionError):
        session.run()
    before = session.snapshot
    assert before.moment.step > 0
    with pytest.raises(ZeroDivisionError):
        session.step()
    assert session.snapshot == before
    assert session.step(count=-1).step == before.moment.step - 1


def test_a_session_takes_a_recipe_but_then_no_choices():
    recipe = Recipe.make("two-rooms")
    assert askac.Session(recipe).recipe == recipe
    with pytest.raises(askac.InputError, match="fork"):
        askac.Session(recipe, rho=2)


@pytest.mark.parametrize(
    "choices",
    [
        {"tasks": 3},
        {"tasks": 3, "budget": 700, "test_every": 300},
        {"tasks": 2, "budget": 50_000, "explore_steps": 500, "keep": "nothing"},
        {"budget": 900, "explore_steps": 500},
        {"given_graph": True, "agent": "q-learning"},
    ],
)
def test_the_record_knows_the_task_in_force_and_where_the_run_ends(choices, many_checkpoints):
    session = askac.Session("two-rooms", episodes=6, **choices)
    session.seek(0)
    session = session.copy()
    session.run()
    assert session.history == askac.run("two-rooms", episodes=6, **choices).history
    end, began = session.position, [one.step for one in session.events if one.kind == "task"]
    assert session.recording.planned_episodes == len(session.history.episodes)
    for step in {0, end - 1, end, *began, *(max(0, step - 1) for step in began)}:
        session.seek(step)
        assert session.recipe.world.source == session.learner.world.source
        assert session.finished == session.learner.finished == (step == end)
    session.seek(end // 2)
    fork = session.fork()
    fork.run()
    assert fork.history == session.history


@pytest.fixture
def small_blocks(monkeypatch, many_checkpoints):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 512)
    monkeypatch.setattr(checkpoints, "_LARGE_BYTES", 0)


@pytest.mark.parametrize("world", ["two-rooms", "pinball-easy"])
def test_checkpoints_that_share_blocks_give_the_same_states(world, small_blocks, tmp_path):
    session = askac.Session(world, episodes=12)
    session.run()
    saved = session.player.checkpoints
    saved.collect()
    needed = [blocks.digests_in(unpack(packed)) for packed in saved.packed.values()]
    assert len(saved.shared) == len(set().union(*needed)) < sum(map(len, needed))
    store = Store(tmp_path)
    reopened = askac.open_session(store.path(store.create(session.player)))
    assert reopened.player.checkpoints.shared == saved.shared
    for step in random.Random(0).sample(range(session.position), 6):
        reopened.seek(step)
        assert reopened.snapshot == straight_to(step, session.recording).snapshot()


def test_blocks_go_with_the_last_checkpoint_that_needs_them(monkeypatch, small_blocks):
    monkeypatch.setattr(checkpoints, "_MOST", 3)
    session = askac.Session("two-rooms", **QUICK)
    session.run()
    session.player.checkpoints.collect()
    for saved in (session.player.checkpoints, session.player.checkpoints.until(1000)):
        needed = [blocks.digests_in(unpack(packed)) for packed in saved.packed.values()]
        assert len(needed) <= 3
        assert saved.shared.keys() == set().union(*needed)


@pytest.mark.parametrize("damage", [lambda shared: dict.fromkeys(shared, b"?"), lambda _: {}])
def test_damaged_blocks_cost_only_time(damage, small_blocks):
    session = askac.Session("two-rooms", **QUICK)
    session.run()
    saved = session.player.checkpoints
    saved.collect()
    saved.shared = damage(saved.shared)
    session.seek(step := session.position // 2)
    assert session.snapshot == straight_to(step, session.recording).snapshot()


def test_skills_too_many_for_a_file_do_not_cost_the_session(finished, tmp_path, monkeypatch):
    monkeypatch.setattr("askac_core.skills.option_set.MAX_POLICY_ROWS", 10)
    finished.player.rest(finished.position)
    finished.save(tmp_path / "run.askac")
    reopened = askac.open_session(tmp_path / "run.askac")
    assert reopened.history == finished.history
    with pytest.raises(askac.InputError, match="These are more"):
        reopened.skills  # noqa: B018
