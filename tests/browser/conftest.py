"""One Chromium and one running `topicsite demo`, with its real workers, for all these tests."""

import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser import hostile
from tests.browser.chromium import NOT_FOUND, chromium, find_chromium
from tests.browser.demo import sign_in
from tests.operations.installation import Installation, free_port
from tests.workers import wait_until

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NOT_FOUND)
    with chromium() as browser, pytest.MonkeyPatch.context() as patch:
        # Django takes Playwright's event loop for an async view, and would refuse every query.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield browser


@pytest.fixture(scope="package")
def demo(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    articles = hostile.write_articles(folder / "hostile.jsonl")
    Installation(folder / "demo", folder).run("import", articles)
    with closing(Installation(folder, folder)) as installation:
        yield start_demo(installation)


@pytest.fixture(scope="package")
def staff_session(browser, demo):
    with browser.new_context(base_url=demo.url) as context:
        sign_in(context.new_page(), demo.password)
        return context.storage_state()


@pytest.fixture
def page(browser, demo):
    """A visitor's page. Any test fails if it logs an error or asks another site for anything."""
    with browser.new_context(base_url=demo.url, viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
        page.on("request", lambda sent: is_foreign(sent.url) and page.faults.append(sent.url))
        yield page
        assert page.faults == []


@pytest.fixture
def staff_page(page, staff_session):
    page.context.add_cookies(staff_session["cookies"])
    return page


def start_demo(installation):
    """Gives the process, with its `url` and the admin's `password`."""
    port = free_port()
    process = installation.start("demo", "--port", port)

    def password():
        assert process.poll() is None, process.output()
        return re.search(r"Password: (\S+)", process.output())

    process.password = wait_until(password, seconds=600)[1]
    process.url = f"http://127.0.0.1:{port}"
    return process


def is_foreign(url):
    return re.match(r"https?://(?!127\.0\.0\.1:)", url)
