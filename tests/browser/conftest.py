"""One Chromium and one running `topicsite demo`, with its real workers, for all these tests."""

import os
import re
from contextlib import closing
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser import hostile
from tests.browser.browsers import NOT_FOUND, chromium, find_chromium, firefox
from tests.browser.demo import sign_in
from tests.operations.installation import Installation, free_port
from tests.workers import wait_until

PATIENCE_MS = 90_000
SERVE_SAMPLE = """
from topicsite.demo.running import admin_sign_in, sample_newsroom
from topicsite.server import serve
from topicsite.support.progress import silent
with sample_newsroom(silent):
    serve(%d, sign_in=admin_sign_in())
"""
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NOT_FOUND)
    launch = firefox if os.environ.get("TOPICSITE_TEST_FIREFOX") else chromium
    with launch() as browser, pytest.MonkeyPatch.context() as patch:
        # Django takes Playwright's event loop for an async view, and would refuse every query.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield browser


@pytest.fixture(scope="package")
def demo(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    articles = hostile.write_articles(folder / "hostile.jsonl")
    database = new_postgres_database()
    with closing(Installation(folder / "demo", folder, DATABASE_URL=database)) as installation:
        installation.run("import", articles)
        if database:  # The demo command keeps to SQLite, so its parts are started instead.
            installation.settings |= {"PUBLIC": "true", "NOTICE": "All fictional."}
            yield start_demo(installation, lambda port: ["shell", "-c", SERVE_SAMPLE % port])
        else:
            installation.settings["DATA_DIR"] = folder
            yield start_demo(installation, lambda port: ["demo", "--port", port])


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


def new_postgres_database():
    """Its address, if the tests run on PostgreSQL."""
    if not (server := os.environ.get("TOPICSITE_TEST_DATABASE_URL")):
        return ""
    import psycopg

    name = f"browser_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def start_demo(installation, command_for):
    """Gives the process, with its `url` and the admin's `password`."""
    port = free_port()
    process = installation.start(*command_for(port))

    def password():
        assert process.poll() is None, process.output()
        return re.search(r"Password: (\S+)", process.output())

    process.password = wait_until(password, seconds=600)[1]
    process.url = f"http://127.0.0.1:{port}"
    return process


def is_foreign(url):
    return re.match(r"https?://(?!127\.0\.0\.1:)", url)
