"""Reading the numbers on a page, and those that its export dialog gives."""

import csv

from playwright.sync_api import expect

_LINES = """graph => graph._fullData
    .filter(trace => trace.hoverinfo !== "skip")
    .map(trace => ({ name: trace.name, x: [...trace.x], y: [...trace.y], axis: trace.xaxis,
                     mode: trace.mode, colour: trace.line?.color ?? trace.marker.color }))"""


def lines_of(page, id):
    """The lines of a chart as plotly has drawn them, without their bands."""
    expect(page.locator(f"#{id} .scatterlayer .trace").first).to_be_attached()
    return page.locator(f"#{id} .js-plotly-plot").evaluate(_LINES)


def choose(page, name, text):
    """Pick from one of Explore's menus."""
    page.locator(f"""[id='{{"explore-choice":"{name}"}}']""").click()
    page.get_by_role("option", name=text, exact=True).click()


def settled(page):
    expect(page.locator(".explore .sweep")).to_have_attribute("aria-busy", "false")


class Dialog:
    def __init__(self, page):
        self.page, self.root = page, page.get_by_role("dialog", name="Export")
        self.command = self.root.locator("#export-command")
        self.open()

    def open(self, command="askac export"):
        self.page.get_by_role("button", name="Export").click()
        expect(self.command).to_contain_text(command)

    def show(self, label, figure, form):
        self.root.locator("#export-figure").get_by_text(label, exact=True).click()
        expect(self.command).to_contain_text(f"--figure {figure} ")
        self.root.locator("#export-format").get_by_text(form, exact=True).click()
        expect(self.command).to_contain_text(f"-{figure}.{form.lower().replace('latex', 'tex')}")

    def download(self, label="Download figure"):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).click()
        return started.value

    def text(self, label, figure, form):
        self.show(label, figure, form)
        return self.download().path().read_text(encoding="utf-8-sig")

    def rows(self, label, figure):
        return list(csv.DictReader(self.text(label, figure, "CSV").splitlines()))

    def close(self):
        self.page.keyboard.press("Escape")
