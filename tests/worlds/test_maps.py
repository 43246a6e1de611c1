from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from askac_core import InputError, load_world, read_map
from askac_core.worlds.catalog import read_world
from askac_core.worlds.cells import GOAL, HOLE, LAVA, START, native_text, parse_native

PUBLIC_MAPS = Path(__file__).parents[3] / "shared" / "maps" / "public"
SHEETS = Path(__file__).parent / "sheets"
MAP = "#########\n#S..#...#\n#.......#\n#...#...#\n##.###.##\n#...#..G#\n#########\n"


def spelled(symbols, separator=""):
    """The map with other symbols for wall, floor, start and goal."""
    table = dict(zip("#.SG", symbols, strict=True))
    return "".join(separator.join(map(table.get, row)) + "\n" for row in MAP.split())


DIALECTS = [
    ("native", MAP),
    ("native", spelled("# SG")),
    ("simpleenvs", "// two doors\n" + spelled("#.SG", " ").replace("S .", "S \t A")),
    ("simple_rl", spelled("w-ag")),
    ("eigenoptions", "7,9\n" + spelled("X.SG")),
    ("option-critic", spelled("w   ")),
    ("MovingAI", "type octile\nheight 7\nwidth 9\nmap\n" + spelled("@.GS").replace("@@", "TO")),
    ("occupancy", spelled("10SG", " ")),
    ("spreadsheet", spelled("#.SG", ",")),
    ("spreadsheet", spelled("10SG", ", ")),
    ("spreadsheet", spelled(["X", "", "S", "G"], ";")),
    ("spreadsheet", spelled(["wall", "", "start", "goal"], "\t")),
    ("spreadsheet", spelled(['"1"', '"0"', '"S"', '"G"'], ",")),
]
SAVINGS = {
    "clean": lambda text: text,
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "bom": lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: f"Çavuş's map, 2nd draft\n\n{text}\nS is the start".encode("cp1254"),
    "comment": lambda text: "# two rooms\n" + text,
    "double-spaced": lambda text: text.replace("\n", "  \n\n"),
    "indented": lambda text: "".join(f"    {line}\n" for line in text.splitlines()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(("dialect", "text"), DIALECTS)
def test_every_dialect_saved_in_every_way_gives_the_same_map(dialect, text, saving):
    reading = read_map(SAVINGS[saving](text))
    assert (reading.dialect, reading.world().source.text) == (dialect, MAP)


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2,3,4,5,6,7,8\n" + "".join(f"{n},{','.join(r)}\n" for n, r in enumerate(MAP.split())),
        "sep=;\nA;B;C;D;E;F;G;H;I\n" + spelled("#.SG", ";"),
        ",,,\n" + "".join(f",,{row},\n,,,\n" for row in spelled(["#", "", "S", "G"], ",").split()),
        "[\n" + "".join(f'    "{row}",\n' for row in MAP.split()) + "]\n",
        MAP.replace("...", "…"),
        "Classroom\n" + MAP + "start 1,1\n",
    ],
)
def test_labels_margins_and_quotes_make_no_difference(text):
    assert read_map(text).world().source.text == MAP


def test_an_empty_row_of_an_open_spreadsheet_is_floor():
    assert read_map("S,#,\n,,\n,#,G\n").world().source.text == "S#.\n...\n.#G\n"


@pytest.mark.parametrize(
    ("name", "shape", "floor", "steps"),
    [
        ("empty-rows.tsv", (6, 6), 34, 10),
        ("lava.csv", (5, 7), 35, 8),
        ("empty-last-row.csv", (6, 9), 47, 14),
        ("cliff.csv", (4, 12), 48, 13),
        ("empty-edge-columns.csv", (4, 5), 14, 5),
        ("key-below.csv", (7, 9), 27, 10),
        ("ones-and-dots.csv", (7, 9), 27, 10),
    ],
)
def test_sheets_keep_their_empty_rows_and_columns_and_lose_their_key(name, shape, floor, steps):
    text = (SHEETS / name).read_text()
    for spec in (SHEETS / name, text.replace(",", "\t"), text.replace(",", ";").rstrip("\n")):
        world = load_world(spec)
        assert (world.cells.shape, world.states, world.optimal_steps) == (shape, floor, steps)
        assert len(world.starts) == len(world.goals) == 1


@pytest.mark.parametrize("separator", ["comma", "semicolon", "tab"])
def test_sheets_that_libreoffice_saved(separator):
    """With commas in UTF-8; with semicolons and quotes in Windows-1252; with tabs in UTF-16."""
    walled, numbered, open_sheet = (
        load_world(SHEETS / f"{name}.{separator}.csv")
        for name in ("walled-with-title-and-key", "numbered", "open")
    )
    assert walled.source.text == numbered.source.text == MAP
    assert "draft 2" in walled.notes[0]
    assert "first column" in numbered.notes[1]
    rows = [". . . . .", ". . L . .", "S . # . G", ". . -2.5 . .", ". # . . ."]
    assert open_sheet.source.text.splitlines() == rows


def test_a_line_of_spaces_is_floor_where_spaces_are():
    assert read_map("S #\n   \n# G\n").world().source.text == "S.#\n...\n#.G\n"


def test_holes_lava_and_rewards():
    assert read_map("SFH\nFFG\n").cells[0, 2] == HOLE
    assert read_map("a-l\n--g\n").cells[0, 2] == LAVA
    assert read_map("S -5 .\n# 10 G\n").rewards == {1: -5, 4: 10}


def test_a_map_can_ask_for_the_collision_rules():
    assert load_world("// Collisions\n" + MAP).defaults == load_world("collision-open").defaults


def test_missing_ends_are_taken_from_the_largest_region_and_reported():
    reading = read_map("..#...\n###...\n")
    assert reading.world().source.text == "..#S..\n###..G\n"
    assert "(0, 3)" in reading.notes[0]
    assert "(1, 5)" in reading.notes[1]
    assert read_map("S.#...\n###...\n").world().goals == [1]


def test_the_user_can_set_both_ends(tmp_path):
    (tmp_path / "map.txt").write_text(MAP)
    world = load_world(read_map(str(tmp_path / "map.txt"), start=(5, 1), goal=(5, 3)))
    assert (world.starts, world.goals, world.optimal_steps) == ([46], [48], 2)
    with pytest.raises(InputError, match="wall"):
        read_map(MAP, goal=(0, 0))
    with pytest.raises(InputError, match="7 rows of 9"):
        read_map(MAP, start=(-1, 0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (MAP.replace("#.......#", "#...?...#"), r"Line 3, column 5: unknown symbol '\?'"),
        (MAP.replace("#########", "####X####", 1), "Line 1, column 5: unknown symbol 'X'"),
        (MAP + "#???????#", "Line 8, column 2"),
        (spelled("#.SZ", " "), "Line 6, column 15: unknown symbol 'Z'"),
        (spelled(["#", ".", "S", "exit"], ","), "Line 6, column 8: unknown symbol 'exit'"),
        (spelled("1023", ","), "Line 2, column 2: unknown symbol '2'"),
        (MAP.replace("#.......#", "#......#"), "Line 3 has 8 cells, but other rows have 9"),
        (spelled("w   ").replace("w       w", "w        w"), "Line 3 has 10 cells"),
        (MAP.replace("##.###.##", "#########"), "unreachable"),
        ("SHG\nFHF\n", "unreachable"),
        ("8,9\n" + spelled("X.SG"), "header gives 8 rows of 9 cells, but the map has 7"),
        ("type octile\nheight 9000\nwidth 9000\nmap\n..\n", "limit of 4,000,000"),
        ("My map,,\n,,\nS,#,\n,,G\n", "Line 2 is empty, so it could be"),
        ("S,#,\n,,G\n,,\nS,start,\n", "Line 3 is empty"),
        ("#,#,#,#\n#,S,,#\n,,,\n#,,G,#\n#,#,#,#\n", "Line 3 is empty"),
        ("S #\n\n# G\n", "Line 2 is empty"),
        ("S,,#,,S,start\n,,,,G,goal\n,#,G,,,\n,,,,,\n", "column 6: 'start' looks like a key"),
        ("S,,\n,\n,,G\n", "Line 2 has 2 cells"),
        ("S . 1\n. . G\n", "a wall or a reward"),
        (spelled("#0SG", ","), "floor or a reward"),
        ("###\n#.#\n###\n", "too little floor"),
        ("Dear reader,\nthis is no map.\n", "Line 1, column 1"),
        pytest.param(("." * 2001 + "\n") * 2000, "limit of 4,000,000", id="too large"),
    ],
)
def test_a_bad_map_gets_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        load_world(content)


def test_a_bad_name_or_path_gets_its_cause(tmp_path):
    for spec, message in [
        ("for-rooms", "Did you mean four-rooms"),
        ("Taxi-v4", "Did you mean gym:Taxi-v4"),
        (tmp_path / "absent.txt", "No such file"),
        (tmp_path, "Cannot read"),
        (42, "not int"),
    ]:
        with pytest.raises(InputError, match=message):
            load_world(spec)


@pytest.mark.skipif(not PUBLIC_MAPS.exists(), reason="needs the maps in ../shared/maps/public")
@pytest.mark.parametrize(
    ("path", "dialect", "shape"),
    [
        ("movingai/room-64-64-16.map", "MovingAI", (64, 64)),
        ("movingai/room-32-32-8.map", "MovingAI", (32, 32)),
        ("frozenlake/gymnasium_8x8.txt", "FrozenLake", (8, 8)),
        ("simple_rl/hierarch_rooms.txt", "simple_rl", (15, 23)),
        ("simple_rl/pblocks_grid.txt", "simple_rl", (18, 18)),
    ],
)
def test_published_maps(path, dialect, shape):
    reading = read_map(PUBLIC_MAPS / path)
    assert (reading.dialect, reading.world().cells.shape) == (dialect, shape)


quick = settings(max_examples=250, deadline=None, derandomize=True)
PIECES = st.text('#.SGwx-aH019 ,;\t\n\n"/İ\xa0\x1f', max_size=60)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(DIALECTS))[1]
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(PIECES)[:4] + text[at + draw(st.integers(0, 20)) :]


@quick
@given(st.one_of(PIECES, damaged(), st.text(), st.binary()))
def test_any_input_gives_a_world_or_an_input_error(content):
    try:
        world = read_world(content)
    except InputError:
        return
    assert load_world(world.source).source == world.source


@quick
@given(arrays(np.uint8, st.tuples(*[st.integers(1, 6)] * 2), elements=st.integers(0, HOLE)))
def test_what_is_written_reads_back(cells):
    cells = np.pad(cells, ((0, 1), (0, 0)), constant_values=GOAL)
    cells[0, 0] = START
    assert np.array_equal(read_map(native_text(cells, {})).cells, cells)
    rewards = {int(state): -2.5 for state in np.flatnonzero(cells == 0)}
    stored_cells, stored_rewards = parse_native(native_text(cells, rewards))
    assert np.array_equal(stored_cells, cells)
    assert stored_rewards == rewards
