"""Finding one's way about the demo."""

import csv

STORM = "Storm Ilka floods"
BINS = "Wheelie bins"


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
    page.locator("[data-chart=''], .htmx-request, .pending progress").first.wait_for(
        state="detached"
    )


def saved_rows(page, name):
    with page.expect_download() as saving:
        page.get_by_role("link", name=f"Download {name} as CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
