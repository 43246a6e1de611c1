"""What a task takes afresh, against a run that kept nothing from the start."""

import pytest

from askac_core.service.transfer import StepsAfresh, UsesAt
from askac_core.session.session import Session


def by_recipe(keep):
    session = Session("two-rooms", tasks=2, episodes=12, keep=keep)
    session.run()
    return session


def by_hand(keep):
    session = Session("two-rooms", episodes=12, keep=keep)
    session.run()
    world = session.recipe.world
    session.edit_world(world.with_task(*world.draw_tasks(1, seed=3)[0]))
    session.change(episodes=24)
    session.run()
    return session


@pytest.mark.parametrize("run", [by_recipe, by_hand])
def test_afresh_is_what_a_run_that_keeps_nothing_takes(run):
    session, oracle = run("skills"), run("nothing")
    began, end = session.recording.start_of(13), session.position
    steps = oracle.history.episodes["steps"][12:].sum()
    assert StepsAfresh(began, 12).answer(session) == (steps, 12)
    assert steps != end - began
    assert UsesAt(began).answer(session).sum() < session.snapshot.options["uses"].sum()
    assert session.position == end
