import pytest

from scraping.extraction.article import extract
from scraping.extraction.pagination import with_further_pages
from scraping.page import Page
from tests.loopback import Answer

FIRST = "The harbour board voted on Tuesday to end the Sunday ferry from the first week of October."
SECOND = "The slipway needs new piles before the winter storms, and will be shut for six weeks."


def part(text, link="", day="2026-03-01"):
    """A fictional, model-written page."""
    head = f'<title>Ferry</title><meta property="article:published_time" content="{day}">'
    return (
        f"<html><head>{head}</head><body><article><p>{text}</p></article><nav>{link}</nav></body>"
    )


def joined(site, fetcher, link, path="/ferry"):
    page = Page(part(FIRST, link), site.url + path)
    article, note = with_further_pages(page, extract(page).article, fetcher)
    return article.text.split("\n\n"), note


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/ferry.html", "/ferry-2.html"),
        ("/ferry/", "/ferry/2/"),
        ("/ferry-12", "/ferry-12/seite-2"),
        ("/story?id=7", "/story?id=7&page=2"),
        ("/ferry?page=1", "/ferry?page=2"),
    ],
)
@pytest.mark.parametrize("link", ['<a rel="next" href="URL">Next</a>', '<a href="URL">2</a>'])
def test_later_pages_are_joined_to_the_first(site, fetcher, first, second, link):
    site[second] = part(SECOND, link.replace("URL", first))
    assert joined(site, fetcher, link.replace("URL", second), first) == ([FIRST, SECOND], "")


@pytest.mark.parametrize(
    ("path", "other"),
    [
        ("/pier", part(SECOND)),
        ("/ferry-2", part(SECOND, day="2026-03-08")),
        ("/ferry?page=2", part(FIRST)),
    ],
    ids=["the next post", "the column's next issue", "a page of comments"],
)
def test_what_is_not_more_of_the_article_adds_nothing(site, fetcher, path, other):
    site[path] = other
    assert joined(site, fetcher, f'<a rel="next" href="{path}">Next</a>') == ([FIRST], "")


def test_a_missing_page_is_noted(site, fetcher):
    site["/ferry/2"] = Answer(status=404)
    paragraphs, note = joined(site, fetcher, '<a rel="next" href="/ferry/2">Next</a>')
    assert paragraphs == [FIRST]
    assert "page 2 was not read" in note
