"""The main story in Firefox: watch, ask why, preview, fork and export."""

from marionette_driver.keys import Keys

from askac_core.session.session import Session
from askac_core.session.store import Store
from tests.browser.driving import CY
from tests.browser.firefox import firefox

PAINTED = """[...document.querySelectorAll("{}")].map((canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
FITS = "((main) => main.scrollWidth <= main.clientWidth)(document.querySelector('main'))"


def test_the_main_story(server, tmp_path):
    session = Session("four-rooms")
    stored = Store(server.folder / "store").create(session.player)
    session.run()
    last = session.couplings[-1]
    with firefox(tmp_path) as tab:
        tab.open(server.printed_url)
        tab.open(f"{server.url}/?session={stored}")
        tab.shows("[data-part=status]", "Paused")
        tab.press("+", "+")
        tab.shows("[data-part=pace]", "Flat out")
        tab.click("#live-play")
        tab.shows("[data-part=status]", "Finished")
        assert tab.value(f"{CY}.nodes().length") == len(session.snapshot.nodes)
        tab.shows("#live-curves", "optimum 42")

        tab.click("[data-view=layer][value=skills]")
        tab.shows("[data-part=skills]", "1 to 6 of")
        assert tab.value(PAINTED.format("[data-skill]")) == [True] * 6
        tab.click("[data-view=layer][value=none]")

        tab.press("5", Keys.ARROW_LEFT)
        tab.shows("#live-inspector", last.reason)
        assert tab.value(PAINTED.format(".map > canvas")) == [True, True, True]
        assert tab.value("document.querySelector('.node rect').getBoundingClientRect().width") > 5
        assert tab.value(FITS)

        tab.click("[data-command=just_before]")
        tab.shows("#live-inspector", "The next action makes this coupling")
        tab.click("input[type=text][data-view=entropy_threshold]")
        tab.press(*[Keys.BACK_SPACE] * 4, "2", Keys.ENTER)
        tab.shows(".preview", "would couple")
        tab.click(".preview [data-command=fork]")
        tab.shows(".event.params", "threshold = 2")

        tab.click("#live-export")
        tab.wait_for("document.querySelector('#export-picture img')?.naturalWidth > 0")
        assert tab.value("errors") == []
