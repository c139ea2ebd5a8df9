"""Fifteen faults that recur in the trackers of other news scrapers, numbered in that order.

All text here is fictional and model-written.
"""

import gc
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from lxml.html import HtmlElement

from tests.loopback import Answer, endless
from tests.sample_pages import article_page, as_html, page, paragraphs
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.crawling.sources import scrape_status
from topicsite.corpus.models import Article
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db

STORY = paragraphs("story", 6)
BODY = f"<article><h1>Fares</h1>{as_html(STORY)}</article>"
CONSENT = (
    "<p>We and our partners use cookies to store and access information on your device, to measure "
    "audiences and to choose advertisements.</p><p>Choose Accept all to agree, or manage your "
    "preferences. You can withdraw your consent at any time.</p>"
)
OFFLINE_PROGRAM = """
import json, sys
attempts = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        attempts.append(event)
        raise OSError("offline")
sys.addaudithook(refuse)
sys.modules["nltk"] = None
import scraping.comments.reading, scraping.discovery.listings
from scraping import libraries
story = libraries.parse_with_newspaper(sys.stdin.read()).text
link = libraries.looks_like_article_url("https://gazette.test/2026/03/01/ferry")
story = story.removeprefix("Fares").strip()
print(json.dumps({"story": story, "link": link, "attempts": attempts}))
"""


@pytest.fixture(scope="module")
def fresh_process(tmp_path_factory):
    """The libraries at work in a new interpreter with an empty home, no network and no NLTK."""
    home = tmp_path_factory.mktemp("home")
    return subprocess.run(
        [sys.executable, "-c", OFFLINE_PROGRAM],
        input=page(BODY, '<meta property="og:image" content="https://gazette.test/a.jpg">'),
        env=os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "TMPDIR": str(home)},
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
    )


@pytest.fixture
def scraped(paper):
    """Scrapes one listed page. Gives its stored article, or else why it was not stored."""

    def scrape(answer, path="story"):
        paper.items.append(paper.url + path)
        paper.site["/" + path] = answer
        try:
            scrape_url(paper.url)
        except UserError as error:
            assert not Article.objects.exists()
            return str(error)
        return Article.objects.get()

    return scrape


def json_ld(**fields):
    described = json.dumps({"@type": "NewsArticle"} | fields)
    return f'<script type="application/ld+json">{described}</script>'


def test_01_the_libraries_import_cleanly_in_a_new_process(fresh_process):
    assert (fresh_process.returncode, fresh_process.stderr) == (0, "")


def test_02_nothing_is_downloaded_behind_our_back(fresh_process):
    assert json.loads(fresh_process.stdout) == {
        "story": "\n\n".join(STORY),
        "link": True,
        "attempts": [],
    }


def test_03_a_second_run_counts_new_and_known_articles_apart(paper):
    paper.publish("ferry")
    outlet = scrape_url(paper.url).outlet
    paper.publish("pier")
    reports = [scrape_outlet(outlet) for _ in range(2)]
    assert [(report.new, report.known) for report in reports] == [(1, 1), (0, 2)]


def test_04_a_blocked_page_is_reported_with_its_status_and_the_rest_is_read(paper):
    for name in ("401", "403", "open"):
        paper.publish(name)
    paper.site["/401"], paper.site["/403"] = Answer(article_page(), 401), Answer(status=403)
    report = scrape_url(paper.url)
    failures = scrape_status(report.outlet).failures
    assert (report.new, report.failed, len(failures)) == (1, 2, 2)
    assert all(f"answered {failure.url[-3:]}" in failure.problem for failure in failures)


@pytest.mark.parametrize(
    ("title", "encoding", "header", "meta"),
    [
        ("Fähre für Bürger", "latin-1", "ISO-8859-1", None),
        ("渡轮票价上涨", "gb2312", None, "gb2312"),
        ("Паром снова ходит", "koi8-r", "koi8-r", "utf-8"),
        ("Fähre für die Bürger über die Förde", "cp1252", None, None),
        ("Fähre “für” Bürger", "utf-8", None, None),
    ],
    ids=["header", "meta", "header against meta", "guessed", "undeclared UTF-8"],
)
def test_05_characters_survive_however_the_encoding_is_declared(
    scraped, title, encoding, header, meta
):
    html = article_page(title).replace(
        "<head>", f'<head><meta charset="{meta}">' if meta else "<head>"
    )
    content_type = f"text/html; charset={header}" if header else "text/html"
    assert (
        scraped(Answer(html.encode(encoding), headers={"Content-Type": content_type})).title
        == title
    )


@pytest.mark.parametrize("wrapper", ["<main>{}</main>", '<div id="consent">{}</div>'])
def test_06_a_consent_wall_is_reported_and_not_stored(scraped, wrapper):
    assert "consent wall" in scraped(page(wrapper.format(CONSENT), "<title>Privacy</title>"))


def test_06_a_consent_banner_over_an_article_is_left_out(scraped):
    html = page(f'<div class="cookie-notice">{CONSENT}</div>{BODY}')
    assert scraped(html).text == "\n\n".join(STORY)


@pytest.mark.parametrize(
    ("ending", "head"),
    [
        ("<p>Subscribe now to continue reading.</p>", json_ld(isAccessibleForFree=True)),
        ('<div class="paywall"></div>', json_ld(isAccessibleForFree=False)),
        ("", json_ld(isAccessibleForFree="False", wordCount=1200)),
    ],
)
def test_07_a_paywall_teaser_is_reported_and_not_stored(scraped, ending, head):
    assert "paywall" in scraped(article_page(body=as_html(STORY[:2]) + ending, head=head))


@pytest.mark.parametrize("length", [2, 6])
def test_07_the_paywall_flag_alone_is_not_believed(scraped, length):
    html = article_page(body=as_html(STORY[:length]), head=json_ld(isAccessibleForFree=False))
    assert scraped(html).text == "\n\n".join(STORY[:length])


def test_08_a_body_in_several_blocks_is_read_whole(scraped):
    blocks = (
        f'<section><div class="article-body">{as_html(STORY[start : start + 2])}</div></section>'
        for start in (0, 2, 4)
    )
    html = article_page(body='<div class="ad">Advertisement</div>'.join(blocks))
    assert scraped(html).text == "\n\n".join(STORY)


@pytest.mark.parametrize("words", ["", "<noscript>Enable JavaScript.</noscript>", "Loading…"])
def test_08_an_empty_shell_is_reported(scraped, words):
    words += "<footer><p>© The Gazette, a newspaper made up for these tests.</p></footer>"
    assert "empty shell" in scraped(
        page(f'<div id="app">{words}</div><script src="/a.js"></script>')
    )


@pytest.mark.parametrize(
    ("path", "head", "published"),
    [
        ("2019/11/05/fares", json_ld(datePublished="2026-03-04"), "2026-03-04"),
        ("2019/11/05/fares", "", "2019-11-05"),
        ("2019/11/fares", json_ld(datePublished="2019-11"), "None"),
        ("budget/2099/01/02", '<meta name="date" content="2099-01-02">', "None"),
    ],
    ids=["metadata first", "address last", "no day invented", "not in the future"],
)
def test_09_the_date_comes_from_metadata_and_is_never_invented(scraped, path, head, published):
    assert str(scraped(page(BODY, head), path).published_as_given) == published


@pytest.mark.parametrize(
    ("provided", "precision"),
    [
        ("2026-03-01T23:30:00-05:00", "exact"),
        ("2026-03-01T23:30:00", "no zone"),
        ("2026-03-01", "day"),
    ],
)
def test_10_the_zone_is_kept_or_recorded_as_unknown(scraped, provided, precision):
    article = scraped(article_page(published=provided))
    assert (article.published_as_given.isoformat(), article.precision) == (provided, precision)


@pytest.mark.timeout(60)
def test_11_an_audio_stream_does_not_hang_the_scrape(scraped, paper):
    radio = endless(paper.site, b"HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n", b"la")
    assert "audio/mpeg" in scraped(radio)


def test_12_variants_of_an_address_are_one_article(paper):
    paper.publish("ferry")
    paper.site["/p/7"] = article_page("ferry", head='<link rel="canonical" href="/ferry">')
    paper.items += [
        paper.url + end for end in ("ferry#comments", "ferry/?utm_source=a", "ferry/amp", "p/7")
    ]
    report = scrape_url(paper.url)
    assert (report.new, report.failed, Article.objects.get().url) == (1, 0, paper.url + "ferry")


@pytest.mark.parametrize("byline", ["Ada Marsh", ""])
def test_13_only_the_articles_own_byline_is_its_author(scraped, byline):
    others = (
        '<aside><a rel="author">Bo Column</a></aside>'
        '<div class="related"><span class="author">Cy Other</span></div>'
        '<div id="comments"><span class="author-name">Di Reader</span></div>'
    )
    own = f'<p class="byline">By {byline} <button>Follow Author</button></p>' if byline else ""
    assert scraped(page(others + BODY.replace("</h1>", f"</h1>{own}"))).byline == byline


def test_14_no_page_or_thread_outlives_its_visit(paper):
    for number in range(15):
        paper.publish(f"story-{number}", comments=1)
    held = {}

    def measure(stage, done, total):
        if done in (3, 15) and done not in held:
            gc.collect()
            elements = sum(type(thing) is HtmlElement for thing in gc.get_objects())
            held[done] = elements + threading.active_count()

    scrape_url(paper.url, measure)
    assert held[15] <= held[3] + 2  # the test's own server may still be closing a request


@pytest.mark.parametrize("section", ['div id="comments"', 'section class="entry postComments"'])
def test_15_comments_and_their_form_stay_out_of_the_text(scraped, section):
    form = "<form><p>Your email address will not be published.</p></form>"
    talk = f"<{section}>{as_html(paragraphs('readers', 12))}{form}</{section.split()[0]}>"
    assert scraped(article_page(body=as_html(STORY[:2]) + talk)).text == "\n\n".join(STORY[:2])
