"""New tasks in Live."""

import re

from playwright.sync_api import expect

from askac_core.session.session import Session


def test_a_new_goal_is_a_new_task_whose_cost_is_set_beside_a_fresh_one(live, page):
    world = live.open("four-rooms", finished=True, episodes=40).recipe.world
    page.get_by_label("What a click on the map does").select_option("goal")
    live.click_cell(20, 19)
    line = page.locator("[data-part=task]")
    expect(line).to_contain_text("Task 2 has begun. Its shortest path has 37 steps")
    expect(live.legend.locator("li", has_text="goal").locator("i.outline")).to_be_visible()
    expect(page.locator("#live-curves")).to_contain_text(re.compile(r"Steps\s+optimum 37"))
    expect(page.locator(".timeline text")).to_have_text(["task 1", "task 2"])
    page.get_by_label("Speed").press("End")
    live.press("Play")

    took = {}
    for keep in ("skills", "nothing"):
        session = Session(world, episodes=40, keep=keep)
        session.run()
        session.edit_world(world.with_task(world.starts[0], 20 * world.width + 19))
        session.change(episodes=80)
        session.run()
        took[keep] = session.history.episodes["steps"][40:].sum()
    expect(line).to_have_text(
        f"Task 2 took {took['skills']:,} steps in 40 episodes; afresh it takes {took['nothing']:,}."
    )
    expect(page.locator(".inherited")).to_contain_text(
        re.compile(r"\d+ complex(es)? carried over.*\d+ used again", re.S)
    )
    expect(page.locator(".node.reused").first).to_be_attached()

    live.press("New task")
    expect(line).to_contain_text("Task 3 has begun")
