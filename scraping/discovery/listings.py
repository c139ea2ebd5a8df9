"""Reads any address that lists articles, telling its kind from what the server sends."""

import re
from contextlib import suppress
from dataclasses import replace

from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.discovery.feeds import read_feed
from scraping.discovery.front_page import read_front_page
from scraping.discovery.sitemaps import read_sitemap
from scraping.discovery.wordpress import is_posts_api, read_posts
from scraping.errors import ScrapeError
from scraping.extraction.article import extract
from scraping.extraction.page_type import is_article
from scraping.extraction.walls import Wall
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Response, Validators, unpacked
from scraping.page import Page
from scraping.urls import home_url, is_front_page

_ROOT_ELEMENT = re.compile(
    rb"<(?:\w+:)?(rss|feed|rdf|urlset|sitemapindex|html|body|div)[\s>]", re.I
)
_KINDS = {
    b"rss": Kind.FEED, b"feed": Kind.FEED, b"rdf": Kind.FEED,
    b"urlset": Kind.SITEMAP, b"sitemapindex": Kind.SITEMAP,
}  # fmt: skip
_MOST_LINKS_ON_A_WALL = 3
_WALLS = {
    Wall.BOT_CHECK: "The site shows a check for robots instead of its pages.",
    Wall.CONSENT: "The site shows a consent wall instead of its pages.",
}


def read_listing(
    url: str,
    fetcher: Fetcher,
    window: Window,
    *,
    validators: Validators | None = None,
    expected: Kind | None = None,
) -> ListingResult | None:
    """What `url` lists, or None if it has not changed since it gave `validators`.

    Only an address with no `expected` kind can turn out to be a single article.
    """
    if is_posts_api(url):
        found = read_posts(url, fetcher, window)
    else:
        response = fetcher.get(url, validators=validators)
        if response.not_modified:
            return None
        kind = _kind_of(response)
        if kind is Kind.SITEMAP:
            found = read_sitemap(response, fetcher, window)
        elif kind is Kind.FEED:
            found = replace(read_feed(response), validators=response.validators)
        elif expected in (None, Kind.PAGE):
            found = replace(
                _read_page(url, response, fetcher, expected), validators=response.validators
            )
        else:
            raise ScrapeError(
                _wall_on(Page.from_response(response))
                or "The server sent a web page where a feed or a sitemap was due."
            )
    found.entries = [e for e in found.entries if not window.excludes(e.published or e.modified)]
    return found


def _kind_of(response: Response) -> Kind:
    # Content types are no guide: feeds come as text/html and pages as text/xml.
    root = _ROOT_ELEMENT.search(unpacked(response.body)[:8192].replace(b"\0", b""))
    return _KINDS.get(root[1].lower(), Kind.PAGE) if root else Kind.PAGE


def _read_page(
    url: str, response: Response, fetcher: Fetcher, expected: Kind | None
) -> ListingResult:
    page = Page.from_response(response)
    found = read_front_page(page, url, fetcher.robots_rules(page.url).sitemaps)
    if len(found.entries) <= _MOST_LINKS_ON_A_WALL:
        # No error, since the site's feed or sitemap may be open all the same.
        found.problem = _wall_on(page, has_links=bool(found.entries))
    if expected or is_front_page(url):
        return found
    extraction = extract(page)
    # A page that lists nothing is taken for an article too, whose visit then says what is wrong.
    is_folder = page.url.endswith("/") and extraction.wall in (None, Wall.EMPTY)
    lists_nothing = not (found.entries or found.advertised or is_folder)
    if lists_nothing or is_article(page, extraction.article):
        return ListingResult(Kind.ARTICLE, [Entry(url)], home_url(url))
    return found


def _wall_on(page: Page, *, has_links: bool = False) -> str:
    """Why the page stands in for the site, if it does. Real pages have cookie banners too."""
    with suppress(ScrapeError):  # too large to extract, as no wall is
        wall = extract(page).wall
        if wall in _WALLS and not (has_links and wall is Wall.CONSENT):
            return _WALLS[wall]
    return ""
