import json
import re
from pathlib import Path

from playwright.sync_api import expect

import askac_core as askac
from askac_core.session.store import Store
from tests.browser.exporting import Dialog

STORED = Path(__file__).parents[1] / "session" / "format-1.askac"


def upload(page, name, content, **more):
    files = {name: content} | {f"{stem}.askac": content for stem, content in more.items()}
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload…").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_list(page):
    page.goto("/sessions")
    page.wait_for_selector("#sessions[data-ready]")


def test_upload_rename_duplicate_download_and_delete(page, tmp_path):
    open_list(page)
    upload(page, "cut.askac", STORED.read_bytes()[:5000])
    expect(page.get_by_role("alert")).to_contain_text("truncated")
    upload(page, "whole.askac", STORED.read_bytes())
    expect(page.get_by_role("row").filter(has_text="Stored in format 1")).to_contain_text(
        "30 of 30"
    )

    name = "<b>Çavuş</b> 50% ../x"
    press(page, "Rename Stored in format 1")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Stored in format 1")
    page.get_by_label("Name", exact=True).fill(" ")
    press(page, "Rename")
    expect(page.get_by_role("alert")).to_contain_text("A name must have")
    page.get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {name}", exact=True).click()
    assert download.value.suggested_filename == "b-Çavuş-b-50-x.askac"
    download.value.save_as(tmp_path / "again.askac")
    assert (
        askac.open_session(tmp_path / "again.askac").history == askac.open_session(STORED).history
    )

    press(page, f"Duplicate {name}")
    copy = page.get_by_role("link", name=f"{name} (copy)", exact=True)
    press(page, f"Delete {name} (copy)")
    press(page, "Cancel")
    expect(copy).to_be_visible()
    press(page, f"Delete {name} (copy)")
    press(page, "Delete")
    expect(copy).to_have_count(0)
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#clock")).to_contain_text(re.compile(r"Episode \d"))


def test_names_keep_their_room_in_a_narrow_window(page, server):
    stored(server.folder, "A name of some length", episodes=2)
    page.set_viewport_size({"width": 1000, "height": 768})
    open_list(page)
    name = page.get_by_role("link", name="A name of some length", exact=True)
    assert name.bounding_box()["height"] < 20  # one line


def test_a_bad_file_among_several_names_those_that_were_left(page, tmp_path):
    askac.Session("two-rooms", episodes=2).save(tmp_path / "early.askac")
    whole = (tmp_path / "early.askac").read_bytes()
    open_list(page)
    upload(page, "early.askac", whole, cut=whole[:100], late=whole)
    expect(page.get_by_role("alert")).to_contain_text("cut.askac was not added")
    expect(page.get_by_role("alert")).to_contain_text("were not read: late.askac.")
    expect(page.get_by_role("row").filter(has_text="early")).to_have_count(1)


def test_a_trace_of_chosen_episodes(page, tmp_path):
    session = askac.Session("two-rooms", episodes=8)
    session.run()
    session.save(tmp_path / "traced.askac")
    open_list(page)
    upload(page, "traced.askac", (tmp_path / "traced.askac").read_bytes())
    page.get_by_role("row").filter(has_text="traced").get_by_role("button", name="Trace…").click()
    expect(page.get_by_label("Last episode")).to_have_value("8")
    page.get_by_label("First episode").fill("9")
    press(page, "Download")
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 8")
    page.get_by_label("First episode").fill("7")
    with page.expect_download() as download:
        press(page, "Download")
    lines = Path(download.value.path()).read_text().splitlines()
    assert list(map(json.loads, lines)) == list(session.trace(7, 8))


def test_a_pair_of_examples_shares_a_timeline_and_opens_in_live(page, server, live):
    open_list(page)
    page.get_by_role("button", name="Beside “High threshold”").dblclick()
    columns = page.locator("#compare .column")
    expect(columns).to_have_count(2)
    for column, threshold in zip(columns.all(), (0.2, 1.5), strict=True):
        summary = askac.run("six-rooms", entropy_threshold=threshold).summary
        expect(column.locator("[data-part=status]")).to_contain_text("Finished")
        expect(column.locator("[data-part=tree]")).to_contain_text(
            f"{summary['complexes']} complex"
        )
    expect(page.locator("#compare-curves .scatterlayer .trace")).to_have_count(8)

    press(page, "Visits")
    dialog = Dialog(page)
    expect(dialog.command).to_contain_text("--figure visits")
    dialog.close()

    page.get_by_role("slider", name="Episode").fill("50")
    press(page, "Step back")
    for column in columns.all():
        expect(column.locator("[data-part=clock]")).to_contain_text("Episode 49")
    expect(page).to_have_url(re.compile("episode=49"))
    sessions = re.findall(r"[0-9a-f]{10}", page.url.replace("%2C", ",").partition("sessions=")[2])
    assert len(sessions) == 2
    names = [one.name for one in Store(server.folder / "store").summaries()]
    assert sum(name.startswith("High threshold") for name in names) == 1
    columns.last.locator(".graph").click()
    expect(live.clock).to_have_text("Episode 49 · step 0")
    expect(page).to_have_url(re.compile(sessions[1]))
    assert len(askac.open_session(server.folder / "store" / sessions[0]).history.episodes) == 200


def stored(folder, name, **choices):
    session = askac.Session("two-rooms", **{"episodes": 60, "coupling_after": 3} | choices)
    session.run()
    session.seek(0)
    return Store(folder / "store").create(session.player, name)


def test_three_columns_fit_share_a_scale_and_outlive_a_deletion(page, server):
    thresholds = (0.1, 1.5, 3)
    ids = [
        stored(server.folder, f"T {at} " * 9, rho=0.3, entropy_threshold=at) for at in thresholds
    ]
    page.goto(f"/compare?sessions={','.join(ids)}")
    columns = page.locator("#compare .column")
    expect(columns.locator("[data-part=status]")).to_contain_text(["Finished"] * 3)
    page.wait_for_function(
        """() => new Set([...document.querySelectorAll("[data-part=tree]")].map(
            (tree) => [...tree.querySelectorAll(".rule")].map((rule) => rule.outerHTML).join()
        )).size === 1"""
    )
    for column in columns.all():
        assert column.evaluate("(column) => column.scrollWidth <= column.clientWidth")

    press(page, "Go to the start")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#clock")).to_have_text("Episode 2 of 60")
    page.keyboard.press(" ")  # it plays, and does not press the button that was clicked last
    expect(page.locator("#clock")).not_to_have_text(re.compile("Episode [12] of"))
    page.keyboard.press(" ")

    listing = page.context.new_page()
    open_list(listing)
    press(listing, "Delete " + ("T 1.5 " * 9).strip())
    press(listing, "Delete")
    page.bring_to_front()
    expect(columns.nth(1)).to_contain_text("may have been deleted")
    page.get_by_role("slider", name="Episode").fill("20")
    for column in (columns.first, columns.last):
        expect(column.locator("[data-part=clock]")).to_contain_text("Episode 20")
        expect(column).not_to_contain_text("deleted")


def test_a_double_click_duplicates_once_and_a_lost_download_says_so(page, server, problems):
    store, session = Store(server.folder / "store"), stored(server.folder, "Twice", episodes=2)
    open_list(page)
    page.get_by_role("button", name="Duplicate Twice", exact=True).dblclick()
    expect(page.get_by_role("link", name="Twice (copy)", exact=True)).to_be_visible()
    store.delete(session)
    page.get_by_role("link", name="Download Twice", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("may have been deleted")
    expect(page.get_by_role("row").filter(has_text="Twice")).to_have_count(1)
    assert all("404" in problem for problem in problems)
    problems.clear()
