"""Starting the demo and finding one's way about it."""

import csv
import re

from tests.operations.installation import free_port
from tests.workers import wait_until

STORM = "Storm Ilka floods"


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


def sign_in(page, password, site=""):
    page.goto(f"{site}/account/sign-in/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_text("Account", exact=True).wait_for()


def address_of(page, title):
    """The reader's address for the first article whose title starts so."""
    articles = page.request.get("/api/articles?limit=200").json()["items"]
    return next(
        f"/articles/{article['pk']}/" for article in articles if article["title"].startswith(title)
    )


def settle(page):
    """Waits until fragments have loaded and charts are drawn."""
    page.wait_for_load_state("networkidle")
    page.locator("[data-chart=''], .htmx-request").first.wait_for(state="detached")


def saved_rows(page, name):
    with page.expect_download() as saving:
        page.get_by_role("link", name=f"Download {name} as CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
