import numpy as np
import pytest

CHAIN = {2: [0, 1, 3], 4: [2, 3, 5], 6: [4, 5, 7], 8: [6, 7]}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([0, 1, 2, 3], [2, 3, 4, 5], [0, 1]),  # the paper's Fig. 6
        ([0, 1], [4, 5], [0, 1]),
        ([2, 3], [1, 2, 3, 4], [2, 3]),  # nothing would be left, so the first set stays
    ],
)
def test_eq_9_worked_by_hand(bench, first, second, expected):
    hand = bench({4: first, 9: second})
    assert hand.repertoire.initiation(hand.join(hand.to(4), hand.to(9))) == expected


def test_complexes_nest_and_run_depth_first(bench):
    hand = bench(CHAIN)
    a, b, c, d = map(hand.to, CHAIN)
    left, right = hand.join(a, b), hand.join(c, d)
    top = hand.join(left, right)
    assert hand.repertoire.skills_of(top) == [a, b, c, d]
    assert [hand.repertoire.stack(top, position) for position in range(4)] == [
        [top, left, a],
        [top, left, b],
        [top, right, c],
        [top, right, d],
    ]


def test_a_skill_keeps_its_id_and_values_when_its_set_changes(bench):
    hand = bench(CHAIN)
    skill = hand.to(2)
    hand.set_q(skill, 1, 7.0)
    assert hand.set_skills(CHAIN | {2: [1, 10]}, fresh_q=3.0) is None
    assert hand.repertoire.entries_of(skill)[["state", "q"]].tolist() == [(1, 7.0), (10, 3.0)]


def test_only_complexes_with_a_broken_part_are_dropped(bench):
    hand = bench(CHAIN)
    a, b, c, d = map(hand.to, CHAIN)
    left, right = hand.join(a, b), hand.join(c, d)
    top = hand.join(left, right)

    change = hand.set_skills({end: CHAIN[end] for end in (4, 6, 8)})
    assert (change.dropped, change.dropped_complexes) == ([a], [left, top])
    assert hand.repertoire.initiation(right) == [4, 5]

    no_longer_meeting = hand.set_skills({4: CHAIN[4], 6: CHAIN[6], 8: [7]})
    assert no_longer_meeting.dropped_complexes == [right]


def test_menus_list_every_option_newest_first_however_often_they_move(bench):
    hand = bench({end: [state for state in range(12) if state != end] for end in range(12)})
    repertoire, random = hand.repertoire, np.random.default_rng(0)
    for _ in range(60):
        hand.join(*random.choice(12, 2, replace=False).tolist())
        newest_first = range(len(repertoire.table.options))[::-1]
        for state in range(12):
            expected = [option for option in newest_first if state in repertoire.initiation(option)]
            assert repertoire.options_at(state) == expected
