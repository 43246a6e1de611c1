"""No press is lost, doubled or given another meaning, however slow the page is."""

from playwright.sync_api import expect


def hold(page, pattern):
    """Keep requests waiting. The function that is returned lets them, and all later ones, go."""
    waiting, is_held = [], [True]
    page.route(pattern, lambda route: waiting.append(route) if is_held else route.continue_())

    def release():
        is_held.clear()
        for route in waiting:
            route.continue_()

    return release


def test_keys_pressed_before_the_script_has_loaded_are_carried_out(live, page, context):
    live.open()
    other = context.new_page()
    release = hold(other, "**/live/page.mjs")
    other.goto(page.url, wait_until="commit")
    expect(other.locator("#clock")).to_have_text("Episode 1 · step 0")
    for key in ("3", "ArrowRight", "1", "ArrowRight", "-"):
        other.keyboard.press(key)
    release()
    expect(other.locator("#clock")).to_have_text("Episode 2 · step 1")
    expect(other.locator("[data-part=pace]")).to_contain_text("Slow story")


def test_presses_that_queue_up_keep_their_meaning(live, page):
    live.open()
    release = hold(page, "**/frame")
    with page.expect_request("**/frame"):
        pass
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
