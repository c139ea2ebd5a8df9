"""The machine's own browsers, for the browser tests, the page benchmark and the screenshots."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"]
NOT_FOUND = "Chromium is not on PATH, and TOPICSITE_TEST_CHROMIUM does not name it."


def find_chromium() -> str | None:
    found = filter(None, map(shutil.which, NAMES))
    return os.environ.get("TOPICSITE_TEST_CHROMIUM") or next(found, None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise SystemExit(NOT_FOUND)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


@contextmanager
def firefox() -> Iterator[Browser]:
    """Any stock Firefox, which Playwright drives through WebDriver BiDi."""
    path = shutil.which(os.environ["TOPICSITE_TEST_FIREFOX"])
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser,
    ):
        yield browser
