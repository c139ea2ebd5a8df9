"""Sitemaps in XML or as text, news sitemaps, and their indexes."""

import re
from codecs import BOM_UTF8
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from lxml import etree

from scraping.dates import parse_time
from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.discovery.feeds import read_feed
from scraping.errors import HostUnavailableError, ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Response, check_size, unpacked
from scraping.urls import home_url, is_front_page, web_url

MAX_SITEMAP_BYTES = 50 * 2**20  # uncompressed, by sitemaps.org
NEWEST_ENTRIES = 100  # of a general sitemap, unless backfilling
_MOST_CHANGED = 1000  # some generators stamp every entry with the present time
_FILES_WHEN_FOLLOWING = 5
_FILES_WHEN_BACKFILLING = 1000
_NOT_ARTICLES = re.compile(
    r"[/_=-](categor(y|ies)|(post_)?tags?|taxonom(y|ies)|authors?|users|topics?|sections?|videos?"
    r"|images?|attachments?|products?)[/_.-]|/page-sitemap|sitemap-pages|posts-page-"
)
_URL_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://[^\s<]+[ \t]*(?:[\r\n]|$)", re.IGNORECASE)
_OLDEST = datetime.min.replace(tzinfo=UTC)


def read_sitemap(response: Response, fetcher: Fetcher, window: Window) -> ListingResult:
    """The entries of a sitemap, or of the likeliest files of an index."""
    found = ListingResult(Kind.SITEMAP, site_url=home_url(response.url), is_problem_temporary=False)
    entries, files = parse_sitemap(response)
    if not files:
        # An index can stay the same while its files change, so it is never asked conditionally.
        found.validators = response.validators
    backfilling = window.back_to and not window.unread_since
    allowance = _FILES_WHEN_BACKFILLING if backfilling else _FILES_WHEN_FOLLOWING
    waiting, seen = deque(_worth_reading(files, window)), {response.url}
    while waiting and len(seen) <= allowance:
        if (url := waiting.popleft()) in seen:
            continue
        seen.add(url)
        try:
            more_entries, more_files = parse_sitemap(fetcher.get(url, max_bytes=MAX_SITEMAP_BYTES))
        except ScrapeError as error:
            found.problem = f"A file of the sitemap could not be read. {error}"
            found.is_problem_temporary |= error.temporary
            if isinstance(error, HostUnavailableError):
                break
        else:
            entries += (e for e in more_entries if not window.excludes(e.published or e.modified))
            waiting.extendleft(reversed(_worth_reading(more_files, window)))
    found.entries = entries if window.back_to else _newest(entries, window)
    return found


def parse_sitemap(response: Response) -> tuple[list[Entry], list[Entry]]:
    """A file's pages and, if it is an index, its further files."""
    body = unpacked(response.body, MAX_SITEMAP_BYTES).removeprefix(BOM_UTF8).lstrip()
    if is_text_sitemap(body):
        urls = filter(None, map(web_url, body.decode(errors="replace").splitlines()))
        return [Entry(url, certain=False) for url in urls if not is_front_page(url)], []
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is not None and root.tag.endswith(("rss", "feed")):  # the protocol allows these too
        check_size(body)
        return read_feed(replace(response, body=body)).entries, []
    if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
        raise ScrapeError("The server sent something else where a sitemap was due.", temporary=True)
    if any(error.type_name == "ERR_TAG_NOT_FINISHED" for error in parser.error_log):
        raise ScrapeError("The sitemap is cut short.", temporary=True)
    pages = [entry for entry in _entries(root, "url", response.url) if not is_front_page(entry.url)]
    return pages, _entries(root, "sitemap", response.url)


def is_text_sitemap(body: bytes) -> bool:
    return bool(_URL_LINE.match(body))


def may_list_articles(url: str) -> bool:
    return not _NOT_ARTICLES.search(url.removeprefix(home_url(url)[:-1]))


def news_first(urls: list[str]) -> list[str]:
    return sorted(urls, key=lambda url: "news" not in url.removeprefix(home_url(url)).lower())


def _entries(root: etree._Element, tag: str, base: str) -> list[Entry]:
    return [
        Entry(
            url=url,
            title=" ".join(element.findtext("{*}news/{*}title", "").split()),
            published=parse_time(element.findtext("{*}news/{*}publication_date", "")),
            modified=parse_time(element.findtext("{*}lastmod", "")),
            certain=element.find("{*}news") is not None,
        )
        for element in root.iterfind("{*}" + tag)
        if (url := web_url(element.findtext("{*}loc"), base))
    ]


def _worth_reading(files: list[Entry], window: Window) -> list[str]:
    files = [f for f in files if may_list_articles(f.url) and not window.has_passed(f.modified)]
    return news_first([file.url for file in _newest_first(files)])


def _newest(entries: list[Entry], window: Window) -> list[Entry]:
    """All news entries and all since the last reading, but only the newest of the archive."""
    ordered = _newest_first(entries)
    return [
        entry
        for rank, entry in enumerate(ordered)
        if entry.certain
        or rank < NEWEST_ENTRIES
        or (rank < _MOST_CHANGED and window.unread_since and _moment(entry) >= window.unread_since)
    ]


def _newest_first(entries: list[Entry]) -> list[Entry]:
    # Without dates, the newest are at one end of the list; generators differ on which.
    ends_first = chain.from_iterable(zip(reversed(entries), entries, strict=True))
    return sorted(dict.fromkeys(ends_first), key=_moment, reverse=True)


def _moment(entry: Entry) -> datetime:
    return entry.moment or _OLDEST
