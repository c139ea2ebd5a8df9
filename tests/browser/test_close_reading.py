"""An editor has a stand-in language model read a thread, with real workers."""

import json
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.demo import sign_in
from tests.factories import FERRY
from tests.language_model import CLAIM, POINTS, LanguageModel
from tests.operations.installation import Installation

pytestmark = pytest.mark.long

# Fictional and model-written.
OPINIONS = ["A bicycle should ride free", "The island needs its boat", "A waste of my tax"]


def test_an_editor_asks_for_a_close_reading_and_sees_who_argues_what(browser, tmp_path):
    comments = [
        {
            "id": str(n),
            "author": f"R{n}",
            "votes": n,
            "text": f"{OPINIONS[n % 5 % 3]}, I say ({n}).",
        }
        for n in range(20)
    ]
    article = {"id": "a1", "outlet": "ledger.example", "title": "Ferry", "text": FERRY}
    (file := tmp_path / "a.jsonl").write_text(json.dumps(article | {"comments": comments}))
    with closing(LanguageModel()) as model:
        site = Installation(tmp_path / "data", tmp_path, LLM_URL=model.address, LLM_MODEL="big-one")
        site.run("import", file)
        site.run("analyze")
        with closing(site), browser.new_context(base_url=(server := site.serve()).url) as context:
            page, faults = context.new_page(), []
            page.on("console", lambda line: line.type == "error" and faults.append(line.text))
            sign_in(page, server.password)
            page.goto("/articles/1/")
            page.get_by_role("button", name="Read closely").click()
            expect(page.locator(".claim")).to_contain_text(CLAIM)
            expect(page.locator("h3.view")).to_have_text(POINTS[:3])
            expect(page.locator("#read-by")).to_contain_text("big-one: 20 of 20 comments")

            page.get_by_role("link", name="Against").click()
            page.locator("#sides").get_by_role("link", name="More").click()
            expect(page.locator("#sides").get_by_role("link", name="Previous")).to_be_visible()
            page.reload()
            expect(page.locator("#sides .alike > div")).to_have_count(5)
            assert Axe().run(page).violations_count == 0

            page.get_by_role("link", name="Budget and rules").click()
            expect(page.get_by_text("It passed on")).to_be_visible()
            page.get_by_label("Outlet").select_option(label="ledger.example")
            page.get_by_role("button", name="Save rule").click()
            expect(page.get_by_text("100 comments or more")).to_be_visible()
            assert Axe().run(page).violations_count == 0

            page.get_by_role("button", name="Remove").click()
            expect(page.get_by_text("100 comments or more")).to_have_count(0)
            assert faults == []
