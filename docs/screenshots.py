"""Takes the screenshots of the README and docs/workbench.md: python -m docs.screenshots"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import PATIENCE_MS, SCREEN, Live, launched, served

IMAGES = Path(__file__).parent / "images"
_SETTLE_MS = 2500


def main() -> None:
    with TemporaryDirectory() as folder, served(folder) as server, launched() as browser:
        page = browser.new_page(viewport=SCREEN, device_scale_factor=1.25)
        page.set_default_timeout(PATIENCE_MS)
        live = Live(page, server)

        def take(name: str) -> None:
            page.locator(".scatterlayer path").first.wait_for(state="attached")
            page.evaluate("document.activeElement.blur()")
            page.mouse.move(0, 0)
            page.wait_for_timeout(_SETTLE_MS)
            picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
            few_colours = picture.quantize(method=Image.Quantize.MEDIANCUT, kmeans=1)
            few_colours.save(IMAGES / f"{name}.png", optimize=True)

        session = live.open("four-rooms", finished=True)
        usable = (event for event in session.couplings if event.state in event.initiation)
        largest = max(usable, key=lambda event: len(event.skills))
        live.press("Communities")
        page.locator(f".node[data-option='{largest.complex}'] rect").first.click()
        live.press("Why this coupling?")
        expect(live.inspector).to_contain_text(largest.reason)
        take("live")

        live.open("four-rooms", finished=True, agent="louvain")
        live.press("Skills")
        page.locator(".skill-maps").wait_for()
        take("skills")

        live.open("gym:MiniGrid-DoorKey-6x6-v0", finished=True)
        live.press("Communities")
        take("doorkey")

        page.goto(f"{server.url}/sessions")
        live.press("Beside “High threshold”")
        expect(page.locator("[data-part=status]")).to_contain_text(["Finished"] * 2)
        take("compare")


if __name__ == "__main__":
    main()
