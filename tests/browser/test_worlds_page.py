import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

MAP = "#######\n#S....#\n#.....#\n#....G#\n#######\n"
CELL = 64  # pixels; a map this small is drawn at the largest scale, in the middle of the canvas


@pytest.fixture
def worlds(page):
    page.goto("/worlds")
    expect_fact(page, "Shortest path", "42 steps")
    return page


def expect_fact(page, name, text):
    expect(page.locator("#worlds-report tr", has_text=name).locator("td")).to_have_text(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def paste(page, text):
    page.get_by_label("Paste a map or a table").fill(text)
    press(page, "Read")


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Upload a file…")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def download(page):
    with page.expect_download() as saved:
        press(page, "Download")
    return saved.value.suggested_filename, Path(saved.value.path()).read_text()


def drag(page, *cells, button="left"):
    box = page.locator("#worlds-canvas").bounding_box()
    for index, (row, column) in enumerate(cells):
        x, y = (column - 3) * CELL + box["width"] / 2, (row - 2) * CELL + box["height"] / 2
        page.mouse.move(box["x"] + x, box["y"] + y)
        if index == 0:
            page.mouse.down(button=button)
    page.mouse.up(button=button)


def test_drawing_undoing_and_downloading(worlds):
    paste(worlds, MAP)
    expect_fact(worlds, "Shortest path", "6 steps")
    drag(worlds, (1, 3), (3, 3))
    expect(worlds.get_by_role("alert")).to_contain_text("unreachable")
    expect(worlds.get_by_role("button", name="Open in Live")).to_be_disabled()
    press(worlds, "Undo")
    expect_fact(worlds, "States", "15")
    drag(worlds, (1, 3), (2, 3))
    press(worlds, "Goal")
    drag(worlds, (1, 5))
    expect_fact(worlds, "Shortest path", "8 steps")

    press(worlds, "Lava")
    worlds.locator("#worlds-canvas").focus()
    for key in ["ArrowDown"] * 4 + ["ArrowRight", "Space"]:
        worlds.keyboard.press(key)
    drawn = "#######\n#S.#.G#\n#..#..#\n#L....#\n#######\n"
    assert download(worlds) == ("pasted-edited.txt", drawn)

    worlds.reload()
    expect_fact(worlds, "Goal", "(1, 5)")


def test_dropping_a_file_redoing_erasing_and_dragging_the_goal(worlds):
    dropped = worlds.evaluate_handle(
        "(text) => { const data = new DataTransfer(); "
        "data.items.add(new File([text], 'dropped.txt')); return data }",
        MAP,
    )
    worlds.dispatch_event("#worlds", "drop", {"dataTransfer": dropped})
    expect_fact(worlds, "States", "15")
    drag(worlds, (1, 3), (2, 3))
    expect_fact(worlds, "States", "13")
    press(worlds, "Undo")
    expect_fact(worlds, "States", "15")
    press(worlds, "Redo")
    expect_fact(worlds, "States", "13")
    drag(worlds, (2, 2), (2, 4), button="right")
    expect_fact(worlds, "States", "14")

    paste(worlds, MAP.replace("#.....#", "#.L#..#"))
    expect(worlds.locator("#worlds-name")).to_have_value("pasted")
    drag(worlds, (3, 5), (2, 3), (2, 2), (1, 1), (3, 1))  # with the wall brush
    expect_fact(worlds, "Goal", "(3, 1)")
    press(worlds, "Goal")
    drag(worlds, (1, 3), (1, 4), (1, 5))
    expect_fact(worlds, "Goal", "(1, 5)")
    assert download(worlds)[1] == "#######\n#S...G#\n#.L#..#\n#.....#\n#######\n"


def test_an_upload_says_how_it_was_read_and_opens_in_live(worlds):
    sheet = "My rooms\nx;x;x;x;x\nx;;;;x\nx;;x;;x\nx;x;x;x;x\n"
    upload(worlds, "<b>Çavuş.csv", sheet.encode("utf-16"))
    expect(worlds.locator("#worlds-report")).to_contain_text("names no goal, so it is (2, 3)")
    expect(worlds.locator("#worlds-report")).to_contain_text("spreadsheet")
    press(worlds, "Open in Live")
    expect(worlds).to_have_url(re.compile(r"/\?session="))
    expect(worlds.locator("#clock")).to_contain_text("Episode")
    expect(worlds.locator("main")).to_contain_text("<b>Çavuş")
    worlds.get_by_role("link", name="Worlds").click()
    expect_fact(worlds, "Shortest path", "3 steps")


def test_a_drawing_outlives_its_tab_and_is_then_listed_on_every_page(worlds, context):
    paste(worlds, MAP)
    expect_fact(worlds, "States", "15")
    drag(worlds, (2, 2), (2, 4))
    expect_fact(worlds, "States", "12")
    worlds.close()
    page = context.new_page()
    page.goto("/worlds")
    expect_fact(page, "States", "12")
    page.get_by_label("Name").fill("four-rooms")
    press(page, "Open in Live")
    expect(page.locator("#clock")).to_contain_text("Episode")
    expect(page.locator("main select option:checked").first).to_have_text("four-rooms-edited")
    session = parse_qs(urlsplit(page.url).query)["session"][0]

    page = context.new_page()
    page.goto("/worlds")
    expect_fact(page, "States", "444")
    page.locator("#worlds-listed").click()
    page.get_by_role("option", name="four-rooms-edited", exact=True).click()
    expect_fact(page, "States", "12")
    press(page, "Delete")
    expect(page.locator("#worlds-report")).to_contain_text("Deleted")
    page.goto(f"/worlds?session={session}")
    expect(page.locator("#worlds-report")).to_contain_text("From a session")
    assert download(page) == ("four-rooms-edited.txt", MAP.replace("#.....#", "#.###.#"))


def test_sheets_graphs_and_logs_are_pasted_and_the_user_says_what_success_is(worlds):
    paste(worlds, "\t\t\nS\tL\tG\n\t\t\n\t\t")
    expect_fact(worlds, "Size", "4 rows of 3")
    paste(worlds, "from,to\n<i>Zoë,Bob\nBob,Ana\nAna,Eve\n")
    expect_fact(worlds, "Shortest path", "3 steps")
    expect(worlds.get_by_role("textbox", name="Start")).to_have_value("<i>Zoë")
    worlds.get_by_role("textbox", name="Goal").fill("Ana")
    press(worlds, "Set")
    expect_fact(worlds, "Shortest path", "2 steps")
    paste(worlds, "state;action\n1;2\n")
    expect(worlds.get_by_role("alert")).to_contain_text("no next_state column")

    worlds.get_by_label("A Gymnasium id").fill("CartPole-v1")
    press(worlds, "Load")
    expect_fact(worlds, "Success", "unknown")
    worlds.get_by_label("Success, if it does not say").fill("reward > 5")
    press(worlds, "Load")
    expect(worlds.get_by_label("Name")).to_have_value("gym:CartPole-v1?success=reward>5")


def test_bad_input_keeps_the_world_and_environments_tables_and_new_maps_replace_it(worlds):
    paste(worlds, MAP.replace("G", "?"))
    expect(worlds.get_by_role("alert")).to_contain_text("Line 4, column 6")
    upload(worlds, "empty.txt", b"")
    expect(worlds.get_by_role("alert")).to_contain_text("empty.txt: The file is empty")
    worlds.get_by_label("A Gymnasium id").fill("some_module:Env-v0")
    press(worlds, "Load")
    expect(worlds.get_by_role("alert")).to_contain_text("would import code")
    expect_fact(worlds, "Shortest path", "42 steps")

    worlds.get_by_label("A Gymnasium id").fill("CliffWalking-v1")
    press(worlds, "Load")
    expect_fact(worlds, "States", "48")

    table = "ball 0.02\ntarget 0.9 0.2 0.04\nstart 0.2 0.9\npolygon 0.4 0.4 0.6 0.4 0.5 0.6\n"
    paste(worlds, table)
    expect_fact(worlds, "Obstacles", "1")
    assert download(worlds) == ("pasted.cfg", table)

    worlds.get_by_text("Maze", exact=True).click()
    expect(worlds.get_by_label("Door width")).to_be_disabled()
    press(worlds, "Generate")
    expect_fact(worlds, "Size", "21 rows of 29")


def test_a_preview_with_no_room_draws_nothing_and_comes_back(worlds):
    paste(worlds, "a b\nb c\nc a\n")
    expect_fact(worlds, "States", "3")
    canvas = worlds.locator("#worlds-canvas")
    frames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    for display in ("none", ""):  # the page's fixture fails the test on any error in a script
        canvas.evaluate(f"(canvas) => (canvas.style.display = '{display}', {frames})")
    expect(canvas).to_be_visible()
