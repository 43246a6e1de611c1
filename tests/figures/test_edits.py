import pytest

from askac_core.figures.edits import describe_edit, edit_marks, without_walls
from askac_core.worlds.catalog import read_world
from askac_core.worlds.edit import move_goal, toggle_wall

WORLD = read_world("S..#...\n.......\n...#..G")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (WORLD, toggle_wall(WORLD, 2), "A wall was built at (0, 2)."),
        (toggle_wall(WORLD, 2), WORLD, "The wall at (0, 2) was opened."),
        (WORLD, move_goal(WORLD, 8), "The goal moved from (2, 6) to (1, 1)."),
    ],
)
def test_an_edit_says_what_and_where(before, after, words):
    assert describe_edit(before.source.text, after.source.text) == words


def test_a_walled_cell_loses_its_node_and_edges_and_is_framed(snapshot_of):
    edited = toggle_wall(WORLD, 2)
    drawn = without_walls(
        snapshot_of([(0, 1), (1, 2), (2, 9)], dict.fromkeys([0, 1, 2, 9], 0)), edited
    )
    assert drawn.nodes["state"].tolist() == [0, 1, 9]
    assert drawn.edges[["u", "v"]].tolist() == [(0, 1)]
    (frame,) = edit_marks(WORLD, edited)
    assert frame.points[0] == pytest.approx([1.56, -0.44])
