"""Options of every kind in Live: the Skills layer, levels, and the names that users give."""

import re

from playwright.sync_api import expect

import askac_core as askac
from askac_core.worlds.catalog import read_world
from tests.browser.exporting import Dialog

# Of a small map of a grid, the colour near the corner of each cell, where no arrow is.
CELLS = """(canvas, [columns, rows]) => {
    const tile = Math.min((canvas.width - 4) / columns, (canvas.height - 4) / rows);
    const [left, top] = [(canvas.width - tile * columns) / 2, (canvas.height - tile * rows) / 2];
    const colour = (column, row) => [...canvas.getContext("2d").getImageData(
        left + (column + 0.2) * tile, top + (row + 0.2) * tile, 1, 1).data];
    return Array.from({ length: columns * rows }, (_, cell) =>
        colour(cell % columns, Math.floor(cell / columns)));
}"""


def shown_options(page):
    titles = page.locator(".skill-maps span").all_text_contents()
    return [int(re.match(r"o(\d+)", title)[1]) for title in titles]


def test_small_maps_show_where_skills_start_and_leave_as_they_are_shown(live, page):
    session = live.open(finished=True, episodes=60)
    world, note = session.recipe.world, page.locator("[data-part=skills] b")
    live.press("Skills")
    expect(note).to_contain_text(f"1 to 6 of {session.snapshot.options['alive'].sum()} options")
    live.press("Next")
    expect(note).to_contain_text("7 to 12 of")
    options = shown_options(page)

    dialog = Dialog(page)
    expect(dialog.command).to_contain_text("--figure skills")
    rows = dialog.rows("Skills", "skills")
    dialog.close()
    assert list(dict.fromkeys(int(row["option"]) for row in rows)) == options
    for option in options:
        report = session.describe_option(option)
        exported = [row for row in rows if (row["option"], row["role"]) == (str(option), "start")]
        assert [int(row["state"]) for row in exported] == report.initiation
        cells = page.locator(f"[data-skill='{option}']").evaluate(
            CELLS, [world.width, world.height]
        )
        blue = {cell for cell, (red, _, blue, _) in enumerate(cells) if blue - red > 35}
        marked = {*world.starts, *world.goals, *report.subgoals}  # these have colours of their own
        assert blue - marked == set(report.initiation) - marked

    page.locator(".skill-maps button").last.click()
    expect(live.inspector.locator("h2")).to_contain_text(f"o{options[-1]}")
    expect(page.locator(".skill-maps")).to_have_count(0)


def test_louvains_levels_are_in_the_tree_and_a_skill_unfolds_into_its_parts(live, page):
    snapshot = live.open("four-rooms", finished=True, agent="louvain", episodes=10).snapshot
    top = snapshot.counts["tree_height"]
    assert top >= 3
    tree = page.locator("[data-part=tree]")
    expect(tree.locator(".tick")).to_have_text([str(level + 1) for level in range(top)])
    folded = tree.locator(".leaf:not(.skill)").first
    option = int(folded.get_attribute("data-option"))
    folded.locator("rect").click()
    parts = snapshot.parts[option]
    for part in parts:
        link = tree.locator(f"path.chosen[data-whole='{option}'][data-piece='{part}']")
        expect(link.first).to_be_attached()
    listed = live.inspector.locator("h3:text('It chooses among') + p button")
    expect(listed).to_have_text([f"o{part} {snapshot.names[part]}" for part in parts])
    live.press("Skills")
    expect(page.locator("[data-part=skills] b")).to_contain_text(f"o{option} and")
    assert shown_options(page) == [option, *parts[:5]]


def test_a_users_options_keep_their_names_in_the_tree_the_inspector_and_why(live, page):
    corridor = read_world("S........G", "corridor")
    east = corridor.actions.index("east")
    legs = {"<b>hall</b>": range(3), "Çavuş's door": range(3, 6), "yard": range(6, 9)}
    skills = [
        askac.Option(dict.fromkeys(states, east), {states.stop}, name)
        for name, states in legs.items()
    ]
    session = live.open(corridor, finished=True, episodes=40, skills=skills)
    names = session.snapshot.names
    event = next(e for e in session.couplings if e.first in names)
    first, second = (
        f"o{part} {names.get(part, '')}".strip() for part in (event.first, event.second)
    )
    expect(page.locator(".node text")).to_contain_text([names[event.first]])

    page.locator(f".node[data-option='{event.complex}'] rect").first.click()
    expect(live.inspector.locator(".equation")).to_have_text(f"{first} then {second}")
    live.press("Why this coupling?")
    expect(live.inspector.locator(".equation")).to_contain_text(f"{first} then {second} =")
    live.inspector.locator(".equation .chip").first.click()
    expect(live.inspector.locator("h2")).to_have_text(f"Skill {first}")
