"""Takes the screenshots of docs/workbench.md: python -m docs.screenshots"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from askac_core.session.session import Session
from tests.browser.driving import PATIENCE_MS, SCREEN, Live, launched, served

IMAGES = Path(__file__).parent / "images"
_SETTLE_MS = 1500


def running_a_complex(world: str, episode: int, actions: int, **choices: object) -> Session:
    """A finished session, put some actions into its first deep call stack from an episode on."""
    session = Session(world, **choices)
    session.run()
    session.seek(episode=episode)
    while len(session.snapshot.stack) < 2:
        session.step()
    session.step(count=actions)
    return session


def main() -> None:
    with TemporaryDirectory() as folder, served(folder) as server, launched() as browser:
        page = browser.new_page(viewport=SCREEN, device_scale_factor=1.5)
        page.set_default_timeout(PATIENCE_MS)
        live = Live(page, server)

        def take(name: str) -> None:
            page.locator("#live-curves .scatterlayer path").first.wait_for(state="attached")
            page.evaluate("document.activeElement.blur()")
            page.mouse.move(0, 0)
            page.wait_for_timeout(_SETTLE_MS)
            picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
            picture.save(IMAGES / f"{name}.png", optimize=True)

        live.show(running_a_complex("four-rooms", 196, 6, seed=7))
        live.press("Communities")
        page.get_by_label("Speed").press("Home")
        live.press("Play")
        expect(live.inspector).to_contain_text("Couple them")
        take("live")
        live.press("Pause")

        live.press("Switch light and dark")
        live.step("coupling", back=True)
        live.step("coupling", back=True)
        live.press("Entropy")
        take("why")

        live.press("Switch light and dark")
        live.show(running_a_complex("pinball-maze", 190, 10))
        live.step()
        page.locator("[data-part=stack] button").first.click()
        expect(live.inspector).to_contain_text("Where it can start")
        take("pinball")


if __name__ == "__main__":
    main()
