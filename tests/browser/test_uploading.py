import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_the_preview_follows_each_choice_of_column(staff_page):
    page = staff_page
    content = "Seite;Beitrag;Datum\nhttps://ledger.example/1;Schade <b>drum</b>;01/02/2026\n"
    file = {"name": "export.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.goto("/sources/")
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Upload").click()

    outcome = page.locator("#outcome")
    for label, choice, words in [
        ("Each row is", "comments", "the comments’ text"),
        ("Text", "column:Beitrag", "each comment’s article"),
        ("Article’s address", "column:Seite", "two ways"),
        ("01/02/2026 means", "dmy", "1 Feb 2026"),
    ]:
        page.get_by_label(label, exact=True).select_option(choice)
        expect(outcome).to_contain_text(words)
    page.reload()
    expect(outcome).to_contain_text("Schade <b>drum</b>")

    page.get_by_role("button", name="Discard the file").click()
    expect(page.get_by_role("heading", name="Sources")).to_be_visible()
    expect(page.get_by_role("link", name="export.csv")).to_have_count(0)
