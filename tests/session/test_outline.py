"""Moments drawn from the record alone, against the learner's own snapshots."""

import io
from pathlib import Path

import numpy as np
import pytest

import askac_core as askac
from askac_core.agents.learner import Learner
from askac_core.session import archive
from askac_core.session.outline import is_outline, outline
from askac_core.session.player import ReplayError
from askac_core.session.recording import Recording
from askac_core.worlds.edit import toggle_wall

QUICK = {"episodes": 60, "entropy_threshold": 3, "coupling_after": 3, "rho": 0.3}


@pytest.fixture
def other_draws(monkeypatch):
    """Call it to make the learner draw other random numbers, as a later release might."""
    build = Learner.__init__

    def differently(learner, world, params, checkpoint=None):
        build(learner, world, params.model_copy(update={"seed": params.seed + 1}))

    return lambda: monkeypatch.setattr(Learner, "__init__", differently)


def same(drawn, true, table, *columns):
    return all(np.array_equal(getattr(drawn, table)[c], getattr(true, table)[c]) for c in columns)


@pytest.mark.parametrize("agent", ["askac", "askac-plus", "bc"])
def test_an_outline_is_exact_at_every_event_across_changes(agent):
    session = askac.Session("two-rooms", agent=agent, **QUICK)
    session.seek(episode=20)
    session.change(rho=1)
    session.seek(episode=30)
    world = session.recipe.world
    session.edit_world(toggle_wall(world, int(world.goals[0]) - 1))
    session.run()
    bare = Recording.of_run(session.recording.recipe, session.history, session.snapshot)
    steps = {event.step for event in session.events}
    assert len(steps) > 1
    for step in sorted(steps):
        session.seek(step)
        drawn, true = outline(bare, step), session.snapshot
        assert same(drawn, true, "nodes", "state", "x", "y", "community", "subgoal")
        assert same(drawn, true, "options", "first", "second", "subgoal", "size", "alive")
        assert set(drawn.edges[["u", "v"]].tolist()) == set(true.edges[["u", "v"]].tolist())
        assert drawn.state in (true.state, -1)
    for step in range(bare.start_of(60) + 1, bare.end):
        session.seek(step)
        assert outline(bare, step).state == session.snapshot.state


@pytest.mark.parametrize("choices", [{}, {"keep": "nothing"}, {"explore_steps": 2000}])
def test_an_outline_is_exact_at_every_task(choices):
    session = askac.Session("two-rooms", tasks=3, **QUICK | {"episodes": 8} | choices)
    session.run()
    bare = Recording.of_run(session.recording.recipe, session.history, session.snapshot)
    for step in sorted({event.step for event in session.events}):
        session.seek(step)
        drawn, true = outline(bare, step), session.snapshot
        assert same(drawn, true, "options", "first", "second", "subgoal", "alive")
        divided = [one.nodes[one.nodes["community"] >= 0] for one in (drawn, true)]
        for column in ("state", "x", "community", "subgoal"):
            assert np.array_equal(divided[0][column], divided[1][column])
        assert set(drawn.edges[["u", "v"]].tolist()) == set(true.edges[["u", "v"]].tolist())


@pytest.mark.parametrize(
    ("world", "choices"),
    [("two-rooms", QUICK), ("pinball-easy", {"episodes": 12, "coupling_after": 1})],
)
def test_with_other_random_draws_a_session_still_shows_every_coupling(world, choices, other_draws):
    session, file = askac.Session(world, **{"entropy_threshold": 3} | choices), io.BytesIO()
    session.run()
    session.save(file)
    steps = sorted({coupling.step for coupling in session.couplings})
    true = [session.seek(step) and session.snapshot for step in steps]
    assert len(true) > 2
    other_draws()
    opened = askac.Session(archive.read(file))
    for snapshot in reversed(true):
        assert opened.step("coupling", -1).step == snapshot.moment.step
        assert same(opened.snapshot, snapshot, "nodes", "state", "community")
        assert same(opened.snapshot, snapshot, "options", "first", "second", "alive")
    with pytest.raises(ReplayError, match="differs"):
        opened.run()
    opened.bookmark("Not stored as if it were the whole state")
    assert not any(map(is_outline, opened.recording_to_keep().snapshots.values()))


def test_a_session_whose_environment_is_missing_steps_by_coupling():
    recording = archive.read(Path(__file__).with_name("format-1") / "gym-frozen-lake.askac")
    source = recording.recipe.world.source.model_copy(update={"text": "Uninstalled-v0"})
    recording.recipe = type(recording.recipe)(askac.load_world(source), recording.recipe.params)
    session = askac.Session(recording)
    for coupling in reversed(session.couplings):
        session.step("coupling", -1)
        assert session.snapshot.state == coupling.state
        assert session.snapshot.options["alive"][coupling.complex]
