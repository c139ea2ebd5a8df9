"""Each page, with hostile text in it: on a desktop in the light, and on a phone in the dark."""

from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import hostile
from tests.browser.demo import BINS, STORM, address_of, saved_rows, settle, sign_in
from tests.operations.installation import Installation

pytestmark = pytest.mark.slow

SCREENS = [(1280, "light"), (375, "dark")]
PAGES = [
    "/",
    "/articles/",
    "/articles/?from=1999-01-01&to=1999-01-02",
    "{storm}?tint=topic",
    "{storm}?label=irrelevant",
    "{storm}sctm/",
    "/articles/learning/",
    "{bins}?view=1",
    "{bins}?shortlist=criticism",
    "{arabic}",
    "/articles/{article}/?sentence={sentence}",
    "/articles/{article}/?comment={comment}",
    "/stories/",
    "/stories/{story}/",
    "/topics/",
    "/topics/{topic}/",
    "/topics/graph/",
    "/topics/edits/",
    "/topics/stop-words/",
    "/compare/",
    "/compare/?view=matrix",
    "/compare/{first}/{second}/",
    "/compare/{first}/all/wording/",
    "/compare/groups/",
    "/compare/outlets/",
    "/compare/outlets/{first}/",
    "/compare/pinned/",
    "/themes/",
    "/themes/lab/",
    "/search/",
    "/search/?q=onerror",
    "/search/?q=ferry&q=<img+src%3Dx+onerror%3Dalert>&show=comments",
    "/search/rows/?q=onerror&in=comments_under",
    "/search/?q=onerror&in=comments",
    "/sources/",
    "/sources/outlets/{first}/",
    "/account/password/",
]


@pytest.fixture(scope="module")
def keys(browser, demo):
    """What fills the blanks in PAGES, from the hostile outlets where they have it."""
    with browser.new_context(base_url=demo.url) as context:

        def items(path):
            return context.request.get(f"/api/{path}").json()["items"]

        first, second = (each["pk"] for each in items("outlets") if each["name"] in hostile.OUTLETS)
        article = next(
            each for each in items(f"articles?outlet={first}") if each["story"] and each["topic"]
        )
        sentences = context.request.get(f"/api/articles/{article['pk']}").json()["sentences"]
        return {
            "first": first,
            "second": second,
            "article": article["pk"],
            "story": article["story"],
            "topic": article["topic"],
            "sentence": max(sentences, key=lambda each: each["heat"])["pk"],
            "comment": items(f"comments?article={article['pk']}")[1]["pk"],
            "storm": address_of(context, STORM),
            "bins": address_of(context, BINS),
            "arabic": address_of(context, hostile.ARABIC_TITLE),
        }


def audit(page):
    for width, theme in SCREENS:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        page.reload()
        page.keyboard.press("End")  # Some parts load only when they come near.
        settle(page)
        findings = [
            (finding["id"], [node["html"][:150] for node in finding["nodes"][:3]])
            for finding in Axe().run(page).response["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
        assert findings == [], f"at {width} px"
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.evaluate("window.injected")
        expect(page.locator("[data-injected]")).to_have_count(0)


@pytest.mark.parametrize("address", PAGES)
def test_the_page_is_sound(staff_page, keys, address):
    assert staff_page.goto(address.format(**keys)).ok
    audit(staff_page)


def test_the_sign_in_and_first_run_pages_are_sound(page, tmp_path):
    with closing(Installation(tmp_path / "data", tmp_path)) as installation:
        server = installation.serve("--no-workers")
        page.goto(server.url)
        audit(page)
        sign_in(page, server.password, server.url)
        expect(page).to_have_url(f"{server.url}/sources/")
        audit(page)


def test_hostile_text_stays_text_in_the_reader_its_report_and_its_csv(page, keys, tmp_path):
    page.goto(f"/articles/{keys['article']}/")
    expect(page.locator("h1")).to_contain_text(hostile.TITLE)
    expect(page.locator(".listing .comment-text").first).to_have_text(hostile.COMMENT)
    row = saved_rows(page, "comments")[0]
    assert row["text"] == f"'{hostile.COMMENT}"
    assert row["outlet"] in [f"'{name}" for name in hostile.OUTLETS]

    with page.expect_download() as saving:
        page.get_by_role("link", name="Save report").click()
    saving.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text(hostile.TITLE)
    expect(page.locator(".hot-spot").first).to_contain_text(hostile.COMMENT)
    audit(page)


def test_hostile_names_stay_text_in_chart_labels(page):
    page.goto("/compare/?view=matrix")
    settle(page)
    labels = page.locator(".chart .ytick text").all_text_contents()
    for name in hostile.OUTLETS:
        assert any(label.startswith(name[:15]) for label in labels)
    expect(page.locator(".chart svg a")).to_have_count(0)
