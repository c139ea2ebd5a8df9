"""Joins an article that runs over several pages."""

from dataclasses import replace

from scraping.dates import day_of
from scraping.errors import ScrapeError
from scraping.extraction.article import extract
from scraping.fetching.fetcher import Fetcher
from scraping.page import Page
from scraping.records import Article
from scraping.urls import page_number, url_key

MOST_PAGES = 50


def with_further_pages(first: Page, article: Article, fetcher: Fetcher) -> tuple[Article, str]:
    """The article with the text of its later pages, and a note if one of them is missing."""
    paragraphs = article.text.split("\n\n")
    page, note = first, ""
    for number in range(2, MOST_PAGES + 2):
        if not (url := _link_to(number, page, first.url)):
            break
        try:
            if number > MOST_PAGES:
                raise ScrapeError(f"The limit is {MOST_PAGES} pages.")
            page = Page.from_response(fetcher.get(url))
            found = extract(page)
            if found.wall:
                raise ScrapeError(found.wall.value)
        except ScrapeError as error:
            note = f"The article goes on, but its page {number} was not read. {error}"
            break
        # A standfirst recurs on each page, and all of the text on a page of further comments.
        known = set(paragraphs)
        new = [p for p in found.article.text.split("\n\n") if p not in known]
        is_same = page_number(page.url, first.url) is not None and _is_part(found.article, article)
        if not new or not is_same:
            break
        paragraphs += new
    return replace(article, text="\n\n".join(paragraphs)), note


def _link_to(number: int, page: Page, first_url: str) -> str | None:
    """Blogs give `rel=next` to the next post, so the address must be this one's with a number."""
    for link in page.tree.iter("link", "a"):
        is_next = "next" in link.get("rel", "").lower().split()
        if is_next or str(number) in link.text_content().split()[-1:]:
            href = link.get("href", "")
            url = (page.resolve(href) or "").partition("#")[0]
            # Some sites count their pages from 0.
            is_later = url and page_number(url, first_url) in (number, number - 1)
            is_for_comments = "comment" in href.replace(first_url, "").rpartition("/")[2]
            if is_later and url_key(url) != url_key(page.url) and not is_for_comments:
                return url
    return None


def _is_part(part: Article, article: Article) -> bool:
    """A weekly column's next issue may have the same title, and "-2" added to its address."""
    if part.published and article.published:
        return day_of(part.published) == day_of(article.published)
    return article.title in part.title or not part.title
