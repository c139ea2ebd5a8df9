"""Reads any URL that lists articles: a feed, a sitemap, or a home or section page."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from scraping import wordpress
from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.discovery.feeds import (
    POSTS_ROUTE,
    is_posts_api,
    read_feed,
    read_json_feed,
    read_posts,
)
from scraping.discovery.sitemaps import (
    MAX_SITEMAP_BYTES,
    is_text_sitemap,
    may_list_articles,
    news_first,
    read_sitemap,
)
from scraping.errors import ScrapeError
from scraping.extraction.article import extract
from scraping.extraction.page_type import is_article
from scraping.extraction.walls import Wall
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Response, Validators, check_size, unpacked
from scraping.libraries import looks_like_article_url
from scraping.page import Page
from scraping.urls import (
    home_url,
    is_front_page,
    may_be_article,
    outlet_name,
    section_path,
    url_key,
    web_url,
)

_ROOT_ELEMENT = re.compile(
    rb"<(?:\w+:)?(rss|feed|rdf|urlset|sitemapindex|html|body|div)[\s>]", re.I
)
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_KINDS = {
    b"rss": Kind.FEED, b"feed": Kind.FEED, b"rdf": Kind.FEED,
    b"urlset": Kind.SITEMAP, b"sitemapindex": Kind.SITEMAP,
}  # fmt: skip
_MOST_LINKS_ON_A_WALL = 3
_WALLS = {
    Wall.BOT_CHECK: "The site shows a check for robots instead of its pages.",
    Wall.CONSENT: "The site shows a consent wall instead of its pages.",
}
_MOST_LINKS = 200
_FEW_LINKS = 5
_MAX_PER_KIND = 3
_FEED_TYPES = (
    "application/rss+xml",
    "application/atom+xml",
    "application/rdf+xml",
    "application/feed+json",
)
_FEED_LINK = re.compile(r"(/(feed|rss|atom)(\.xml|[./]json/?|/)?|\.(rss|atom))$")
_COMMENT_FEED = re.compile(r"comments?[/.-](feed|rss|atom|default)|feeds?/comments|feed=comments")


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
        response = fetcher.get(url, validators=validators, max_bytes=MAX_SITEMAP_BYTES)
        if response.not_modified:
            return None
        response = replace(response, body=unpacked(response.body, MAX_SITEMAP_BYTES))
        kind = _kind_of(response.body)
        if kind is not Kind.SITEMAP:
            check_size(response.body)
        if kind is Kind.SITEMAP:
            found = read_sitemap(response, fetcher, window)
        elif kind is Kind.FEED:
            read = read_json_feed if _JSON.match(response.body) else read_feed
            found = replace(read(response), validators=response.validators)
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


def _kind_of(body: bytes) -> Kind:
    # Content types are no guide: feeds come as text/html and pages as text/xml.
    if _JSON.match(body):
        return Kind.FEED
    if is_text_sitemap(body):
        return Kind.SITEMAP
    root = _ROOT_ELEMENT.search(body[:65536].replace(b"\0", b""))
    return _KINDS.get(root[1].lower(), Kind.PAGE) if root else Kind.PAGE


def _read_page(
    url: str, response: Response, fetcher: Fetcher, expected: Kind | None
) -> ListingResult:
    page = Page.from_response(response)
    found = _read_front_page(page, url, fetcher.robots_rules(page.url).sitemaps)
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


def _read_front_page(page: Page, pasted_url: str, sitemaps: list[str]) -> ListingResult:
    """`sitemaps` are those in robots.txt. A section gets no listing of the whole site's."""
    section = section_path(pasted_url)

    def within_section(urls: list[str]) -> list[str]:
        return [url for url in urls if (urlsplit(url).path + "/").startswith(section + "/")]

    feeds = _feeds(page)
    feeds = (within_section(feeds) or feeds)[:_MAX_PER_KIND]
    sitemaps = [url for link in sitemaps if (url := web_url(link, page.url))]
    sitemaps = within_section(list(filter(may_list_articles, sitemaps + page.links("sitemap"))))
    api = wordpress.endpoint(page, POSTS_ROUTE)
    advertised = [*feeds, *news_first(sitemaps)[:_MAX_PER_KIND]]
    # Every WordPress page names the API, also where it is shut, so its failing is no news.
    guessed = within_section([api] if api else [])
    # A "section" may be a whole site that lives in a folder.
    if not section or not (advertised or guessed):
        guessed += [] if feeds else [urljoin(page.url, f"{section}/feed")]
        guessed += [] if sitemaps else [urljoin(page.url, f"{section}/sitemap.xml")]
    links = _article_links(page, only_likely=True)
    if len(links) < _FEW_LINKS and not feeds and not api:
        links = _article_links(page, only_likely=False)  # each visit tells what its page is
    return ListingResult(Kind.PAGE, links, home_url(page.url), advertised, guessed)


def _feeds(page: Page) -> list[str]:
    feeds = page.links("alternate", *_FEED_TYPES)
    # JSON Feed 1 has no type of its own, and WordPress links each post's JSON in the same way.
    feeds += filter(_FEED_LINK.search, page.links("alternate", "application/json"))
    if not feeds:
        linked = (page.resolve(anchor.get("href")) for anchor in page.tree.iter("a"))
        feeds = [url for url in linked if url and _FEED_LINK.search(url)]
    return [url for url in dict.fromkeys(feeds) if not _COMMENT_FEED.search(url)]


def _article_links(page: Page, *, only_likely: bool) -> list[Entry]:
    site, links = outlet_name(page.url), {url_key(page.url): ""}
    for anchor in page.tree.xpath("//a[not(ancestor::nav)]"):
        url = page.resolve(anchor.get("href"))
        if not url or outlet_name(url) != site or url_key(url) in links or not may_be_article(url):
            continue
        if not only_likely or _is_headline(anchor) or looks_like_article_url(url):
            links[url_key(url)] = url
        if len(links) > _MOST_LINKS:
            break
    return [Entry(url, certain=False) for url in links.values() if url]


def _is_headline(anchor: HtmlElement) -> bool:
    """newspaper4k judges the address alone, and so misses short ones such as /posts/ferry."""
    words = len(anchor.text_content().split())
    in_heading = anchor.xpath(
        "(ancestor::* | descendant::*)[self::h2 or self::h3 or self::article]"
    )
    return words >= (2 if in_heading else 5)
