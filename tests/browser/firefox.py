"""Driving a stock Firefox, through Mozilla's Marionette: Playwright needs a build of its own."""

import os
import shutil
import time
from contextlib import contextmanager

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.browser.driving import PATIENCE_MS, SCREEN

_NOTE_ERRORS = """(window.errors = [], ["error", "unhandledrejection"].forEach((kind) =>
    addEventListener(kind, (event) => errors.push(`${event.message ?? event.reason}`))))"""


@contextmanager
def firefox(folder):
    """The program that ASKAC_FIREFOX names, else one on the PATH. Its profile goes in `folder`."""
    on_path = map(shutil.which, ("firefox-esr", "firefox"))
    program = os.environ.get("ASKAC_FIREFOX") or next(filter(None, on_path), None)
    if not program:
        pytest.skip("Firefox is not installed.")
    browser = Marionette(
        bin=program, port=0, headless=True, workspace=str(folder), gecko_log=str(folder / "log")
    )
    try:
        browser.start_session()
        browser.set_window_rect(**SCREEN)
        yield Tab(browser)
    finally:
        browser.cleanup()


class Tab:
    def __init__(self, browser):
        self.browser = browser

    def open(self, url):
        self.browser.navigate(url)
        self.value(_NOTE_ERRORS)

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}", sandbox=None)

    def wait_for(self, expression):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not self.value(expression):
            assert time.monotonic() < deadline, f"Never true: {expression}"
            time.sleep(0.1)

    def shows(self, selector, text):
        self.wait_for(f"document.querySelector({selector!r})?.textContent.includes({text!r})")

    def click(self, selector):
        self.wait_for(f"!!document.querySelector({selector!r})?.matches(':not(:disabled)')")
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, *keys):
        sequence = self.browser.actions.sequence("key", "keyboard")
        for key in keys:
            sequence.key_down(key).key_up(key)
        sequence.perform()
