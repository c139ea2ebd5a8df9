"""A home or section page: the articles that it links to, and the listings that it names."""

import re
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from scraping import wordpress
from scraping.discovery.entries import Entry, Kind, ListingResult
from scraping.discovery.sitemaps import may_list_articles, news_first
from scraping.discovery.wordpress import POSTS_ROUTE
from scraping.libraries import looks_like_article_url
from scraping.page import Page
from scraping.urls import home_url, may_be_article, outlet_name, section_path, url_key, web_url

_MOST_LINKS = 200
_FEW_LINKS = 5
_MAX_PER_KIND = 3
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_FEED_LINK = re.compile(r"(/(feed|rss|atom)(\.xml|/)?|\.(rss|atom))$")
_COMMENT_FEED = re.compile(r"comments?[/.-](feed|rss|atom|default)|feeds?/comments|feed=comments")


def read_front_page(page: Page, pasted_url: str, sitemaps: list[str]) -> ListingResult:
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
