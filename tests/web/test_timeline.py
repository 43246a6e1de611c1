import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from askac_core.record.events import CommunitiesChanged, TaskBegan
from askac_core.record.history import EPISODE, History
from askac_core.web.live.timeline import Timeline


def timeline(lengths, beyond=0, events=(), planned=200):
    episodes = np.zeros(len(lengths), EPISODE)
    episodes["step"] = np.cumsum(lengths)
    return Timeline(History(episodes, events=list(events)), sum(lengths) + beyond, planned)


@given(st.lists(st.integers(1, 5000), max_size=50), st.integers(0, 5000), st.floats(0, 1))
def test_a_step_is_found_again_from_its_place(lengths, beyond, share):
    line = timeline(lengths, beyond)
    step = round(share * line.head)
    assert line.step_at(float(line.place(step))) == step


def test_the_ends_of_the_line_are_the_ends_of_the_run():
    line = timeline([50, 30, 20], planned=3)
    assert line.place([0, 50, 100]).tolist() == [0, 0.5, 1]
    assert timeline([50, 30], beyond=7).step_at(1) == 87


def test_scrubbing_snaps_to_a_mark():
    event = CommunitiesChanged(step=2500, episode=1, communities=2, modularity=0.4, moved=9)
    line = timeline([5000], events=[event])
    (mark,) = line.marks["communities"]
    assert line.step_at(mark + 0.002) == 2500
    assert line.step_at(mark + 0.02) > 2500


def test_each_task_has_an_equal_share_and_its_steps_are_found_again():
    episodes = np.zeros(5, EPISODE)
    episodes["step"] = [10, 20, 30, 40, 50]
    second = TaskBegan(step=30, episode=4, task=2, start=0, goal=1, optimal_steps=1)
    line = Timeline(History(episodes, events=[second]), 50, episodes=12, tasks=4)
    assert line.ticks == [(0, "task 1"), (0.25, "task 2"), (0.5, "task 3"), (0.75, "task 4")]
    assert line.place([10, 30, 40]).tolist() == [0.125, 0.25, 0.375]
    assert [line.step_at(float(line.place(step))) for step in (7, 30, 44)] == [7, 30, 44]
