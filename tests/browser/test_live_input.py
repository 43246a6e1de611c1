"""No press is lost, doubled or given another meaning, however slow the page is."""

from playwright.sync_api import expect

from askac_core.session.session import Session
from askac_core.session.store import Store


def hold(page, pattern):
    """Keep requests waiting. The function that is returned lets them, and all later ones, go."""
    waiting, is_held = [], [True]
    page.route(pattern, lambda route: waiting.append(route) if is_held else route.continue_())

    def release():
        is_held.clear()
        for route in waiting:
            route.continue_()

    return release


def test_keys_pressed_before_the_script_has_loaded_are_carried_out(live, page, server):
    stored = Store(server.folder / "store").create(Session("two-rooms").player)
    release = hold(page, "**/live/page.mjs")
    page.goto(f"/?session={stored}", wait_until="commit")
    expect(live.clock).to_have_text("Episode 1 · step 0")
    for key in ("3", "ArrowRight", "1", "ArrowRight", "-"):
        page.keyboard.press(key)
    release()
    expect(live.clock).to_have_text("Episode 2 · step 1")
    expect(page.locator("[data-part=pace]")).to_contain_text("Slow story")


def test_presses_that_queue_up_keep_their_meaning(live, page):
    live.open()
    with page.expect_request("**/frame"):  # a held request is the last, so listen first
        release = hold(page, "**/frame")
    for key in ("b", " ", " ", "Home", "b"):
        page.keyboard.press(key)
    live.press("Breakpoints")
    for episode in ("7", "7", "9"):
        page.get_by_label("The start of episode").fill(episode)
        page.keyboard.press("Enter")
    release()
    listed = page.get_by_role("dialog", name="Break on").locator(".listed")
    expect(listed).to_have_text(["episode 7", "episode 9"])
    live.reaches("paused")
    live.press("Remove episode 7")
    expect(listed).to_have_text(["episode 9"])


def test_a_double_click_makes_one_fork_and_a_refused_one_makes_none(live, page, server):
    live.open(finished=True, episodes=20)
    store = Store(server.folder / "store")
    before, parent = len(store.summaries()), page.url
    live.press("All parameters…")
    form = page.get_by_role("dialog", name="Parameters")
    form.get_by_label("episodes", exact=True).fill("5")
    form.get_by_role("button", name="Fork").click()
    expect(form.get_by_role("alert")).to_contain_text("episodes must be at least 20")
    live.press("Cancel")
    page.get_by_role("button", name="Fork", exact=True).dblclick()
    expect(page).not_to_have_url(parent)
    live.step(back=True)
    assert len(store.summaries()) == before + 1


def test_a_finished_run_goes_on_with_a_new_value(live, page):
    live.open(finished=True, episodes=20)
    page.get_by_label("Speed").press("End")
    live.preview("rho", 0.3).get_by_role("button", name="Apply from here").click()
    expect(page.locator(".event.params")).to_contain_text(["ρ = 0.3"])
    live.press("Play")
    expect(live.clock).to_contain_text("Episode 40 ")
    expect(live.inspector).to_contain_text("but ρ = 0.3")
    live.preview("rho", 2).get_by_role("button", name="Fork").click()
    expect(page.locator(".event.params")).to_contain_text(["ρ = 2"])
    live.press("Play")
    live.reaches("finished")
    expect(live.inspector).to_contain_text("but ρ = 2")
    expect(live.clock).not_to_contain_text("Episode 40 ")
