"""Worlds and methods other than ASKAC in rooms."""

import re
from importlib.util import find_spec

import networkx as nx
import pytest
from playwright.sync_api import expect

from askac_core.worlds.catalog import read_world
from askac_core.worlds.generate import rooms
from askac_core.worlds.library import WorldLibrary

PLUGIN = """
import askac_core as askac

@askac.criterion
def grumpy(situation, days=1):
    raise RuntimeError(f"<b>not today</b> nor for {days} days")
"""


def test_a_click_closes_a_door_and_another_moves_the_goal(live, page):
    world = live.open("four-rooms", finished=True, episodes=20).recipe.world
    tool = page.get_by_label("What a click on the map does")
    tool.select_option("wall")
    live.click_cell(*world.cell_of(world.goals[0]))
    expect(page.get_by_role("alert")).to_contain_text("is a goal")
    live.click_cell(*world.cell_of(world.doorways[0]))
    door = world.state_name(world.doorways[0])
    expect(page.locator(".event.world")).to_contain_text(f"The door at {door} was closed.")
    expect(live.legend).to_contain_text("edited")
    expect(page.locator("[aria-label=World] option:checked")).to_have_text("four-rooms-edited")
    assert live.graph(f"cy.$id('{world.doorways[0]}').length") == 0
    tool.select_option("goal")
    live.click_cell(3, 4)
    expect(page.locator("#live-curves")).to_contain_text("optimum 5")


def test_a_world_with_no_map_is_laid_out(live):
    session = live.open("gym:CliffWalking-v1", finished=True, agent="askac-plus", episodes=30)
    places = live.graph("cy.nodes().map((node) => JSON.stringify(node.position()))")
    assert len(set(places)) == len(session.snapshot.nodes)
    expect(live.legend).to_contain_text("goal")
    if find_spec("pygame"):
        expect(live.page.get_by_alt_text("The environment's own picture")).to_be_visible()


def test_the_key_and_the_door_are_subgoals_and_a_coupling_there_says_why(live, page):
    pytest.importorskip("minigrid")
    session = live.open("gym:MiniGrid-DoorKey-6x6-v0", finished=True)
    world, edges = session.recipe.world, session.snapshot.edges
    live.waits_for(f"cy.nodes().length == {len(session.snapshot.nodes)}")
    ringed = set(live.graph("cy.nodes('.subgoal').map((node) => Number(node.id()))"))
    for words in ("has the key", "door open"):  # on both sides of the move that brings it about
        assert any(
            {u, v} <= ringed and (words in world.state_name(u)) != (words in world.state_name(v))
            for u, v in edges[["u", "v"]].tolist()
        )
    expect(page.get_by_alt_text("The environment's own picture")).to_be_visible()
    live.step("coupling", back=True)
    expect(live.inspector).to_contain_text(session.couplings[-1].reason)
    expect(live.inspector).to_contain_text(world.state_name(session.couplings[-1].state))


def test_a_large_graph_is_tiles_until_one_zooms_in(live, page):
    live.open(rooms(6, 6), finished=True, agent="askac-plus", episodes=10)
    expect(live.legend).to_contain_text("Zoom in")
    assert live.graph("cy.nodes().length") == 0
    page.locator(".graph").hover()
    fitted = live.graph("cy.zoom()")
    while (zoom := live.graph("cy.zoom()")) < 2 * fitted:
        page.mouse.wheel(0, -300)
        live.waits_for("cy.zoom() > arg", zoom)
    expect(live.legend).not_to_contain_text("Zoom in")
    assert 0 < live.graph("cy.nodes().length") <= 2000


def test_an_exception_in_a_plugin_pauses_and_shows_its_traceback(serve, tmp_path, live, page):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    with serve(tmp_path / "sessions", "--plugin", plugin) as server:
        page.goto(server.printed_url)
        live.press("All parameters…")
        page.locator("button[id*=criterion]").click()
        page.get_by_role("option", name="grumpy").click()
        page.get_by_label("grumpy.days").fill("3")
        live.press("Restart")
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(live.inspector).to_contain_text("grumpy.days = 3")
        page.get_by_label("Speed").press("End")
        live.press("Play")
        live.reaches("failed")
        expect(page.get_by_role("alert").locator("pre")).to_contain_text("mine.py")
        expect(page.get_by_role("alert")).to_contain_text("<b>not today</b> nor for 3 days")
        page.goto("about:blank")


def test_an_unknown_session_is_said_to_be_so(page):
    page.goto("/?session=../nothing")
    expect(page.get_by_role("alert")).to_contain_text("no such session")


def test_a_world_that_the_user_kept_is_in_the_menu(live, page, server):
    WorldLibrary(server.folder / "worlds").keep(read_world("S..#\n...G", "my <b>flat</b>"))
    live.open()
    page.get_by_role("combobox", name="World").select_option(label="my <b>flat</b>")
    expect(live.inspector).to_contain_text("ASKAC in my <b>flat</b>")
    expect(page.locator("[aria-label=World] option:checked")).to_have_text("my <b>flat</b>")


def test_hanoi_has_its_pegs_and_a_graph_its_names_and_ends(live, page):
    live.open("hanoi-3")
    live.step()
    pegs = live.inspector.get_by_role("img", name="The pegs in this state")
    expect(pegs.locator("polygon")).to_have_count(1 + 3 + 3)  # the base, the pegs and the disks

    live.open(nx.path_graph(["Çavuş", "<b>", "Zoë"]), finished=True, episodes=3)
    live.note_painted_texts()
    live.press("Switch light and dark")  # which paints the map again
    page.wait_for_function("['Çavuş', '<b>', 'Zoë'].every((name) => name in texts)")
    expect(live.legend.locator(".keys")).to_contain_text(re.compile("start.*goal", re.S))
