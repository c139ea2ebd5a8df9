"""All text here is fictional and model-written."""

import json

import pytest

from scraping.errors import ScrapeError
from scraping.extraction import article as article_module
from scraping.extraction.article import MAX_DEPTH, MAX_ELEMENTS, extract
from scraping.extraction.page_type import is_article
from scraping.extraction.walls import Wall
from scraping.page import Page
from tests.sample_pages import article_page, as_html, page, paragraphs

STORY = paragraphs("story", 6)
URL = "https://gazette.test/news/ferry"


def read(html, url=URL):
    return extract(Page(html, url))


def test_paragraphs_subheadings_lists_and_quotations_are_kept_apart():
    body = (
        f"{as_html(STORY[:3])}<h2>What changes</h2><ul><li>An earlier boat</li><li>A later bus</li>"
        f"</ul><blockquote><p>We were <em>not</em> asked.</p></blockquote>{as_html(STORY[3:])}"
    )
    middle = ["What changes", "An earlier boat", "A later bus", "We were not asked."]
    assert (
        read(article_page(body=body)).article.text.split("\n\n") == STORY[:3] + middle + STORY[3:]
    )


def test_captions_pointers_and_closing_appeals_are_not_the_story():
    body = (
        f'{as_html(STORY[:3])}<p class="photoCaption">The pier at dawn, seen from the ferry.</p>'
        '<p>Related: <a href="/x">Ten piers to see before they fall</a></p>'
        f"{as_html(STORY[3:])}<p>Sign up for our morning briefing.</p>"
    )
    assert read(article_page(body=body)).article.text == "\n\n".join(STORY)


@pytest.mark.parametrize("name", ["content-with-sidebar", "comment-piece", "post tag-newsletter"])
def test_a_misleading_class_name_does_not_cost_the_story(name):
    html = page(f'<div class="{name}"><h1>Fares</h1><div>{as_html(STORY)}</div></div>')
    assert read(html).article.text == "\n\n".join(STORY)


def test_a_post_of_one_line_is_that_line():
    extraction = read(article_page(body='<div class="entry-content"><p>Back soon.</p></div>'))
    assert (extraction.article.text, extraction.wall) == ("Back soon.", None)


def test_newspaper4k_is_the_second_try(monkeypatch):
    monkeypatch.setattr(article_module, "_by_trafilatura", lambda tree: "")
    assert read(article_page(body=as_html(STORY))).article.text == "\n\n".join(STORY)


def test_a_shell_that_gives_search_engines_the_story_is_read():
    described = json.dumps({"@type": "NewsArticle", "articleBody": "A.\n\nB."})
    head = f'<script type="application/ld+json">{described}</script>'
    extraction = read(page('<div id="app"></div>', head))
    assert (extraction.article.text, extraction.wall) == ("A.\n\nB.", None)


def test_a_check_for_robots_is_named():
    assert (
        read(page("<p>Verify you are human by completing the action.</p>")).wall is Wall.BOT_CHECK
    )


@pytest.mark.parametrize(
    ("declared", "url"),
    [
        ("/news/ferry-fares?utm_source=x", "https://gazette.test/news/ferry-fares"),
        ("https://gazette.test/", URL),
        ("https://agency.test/wire/1", URL),
    ],
)
def test_a_canonical_link_counts_unless_it_is_the_front_page_or_another_site(declared, url):
    assert read(article_page(head=f'<link rel="canonical" href="{declared}">')).article.url == url


@pytest.mark.parametrize(
    ("html", "verdict"),
    [
        (article_page(), True),
        (page(f"<h1>Fares</h1>{as_html(STORY)}"), True),
        (
            page(
                "".join(
                    f'<h2><a href="/{n}">Story {n}</a></h2><div>{t[:150]}.</div>'
                    for n, t in enumerate(STORY)
                )
            ),
            False,
        ),
        (page("<h1>Contact</h1><p>Write to the desk at the harbour office.</p>"), False),
    ],
    ids=["declared", "undeclared", "section", "contact"],
)
def test_articles_are_told_from_other_pages(html, verdict):
    assert is_article(Page(html, URL), read(html).article) is verdict


def test_a_page_past_the_limit_is_refused_but_its_comments_do_not_count():
    crowd = "<p>word</p>" * MAX_ELEMENTS
    assert read(article_page(after=f'<div id="comments">{crowd}</div>')).wall is None
    with pytest.raises(ScrapeError, match="more than 20,000 elements"):
        read(article_page(body=crowd))


def test_a_page_nested_past_the_limit_is_refused():
    with pytest.raises(ScrapeError, match="more than 300 deep"):
        read(page("<div>" * MAX_DEPTH))


def test_a_brief_keeps_its_paragraphs_and_none_of_a_longer_side_column():
    brief = '<p class="byline">By Ada Marsh</p><p>The ferry is late.</p><p>Nobody knows why.</p>'
    html = article_page(body=brief, after=f'<div class="sidebar">{as_html(STORY[:1])}</div>')
    assert read(html).article.text == "The ferry is late.\n\nNobody knows why."


@pytest.mark.parametrize(
    "ending",
    [
        "Residents who want a plot must sign up for the waiting list by May.",
        "The pool will be members only from May, the club said.",
        "The bakery on the pier says that it sells more cookies than bread.",
    ],
)
def test_ordinary_sentences_are_not_taken_for_appeals_or_walls(ending):
    extraction = read(article_page(body=as_html([STORY[0], ending])))
    assert (extraction.article.text, extraction.wall) == (f"{STORY[0]}\n\n{ending}", None)
