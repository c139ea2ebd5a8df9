"""A site's newest posts, from RSS, Atom, JSON Feed or the WordPress posts API."""

import io
import re
from calendar import timegm
from collections import Counter
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import feedparser

from scraping import wordpress
from scraping.dates import Time, parse_time
from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Response
from scraping.markup import html_to_line, html_to_text
from scraping.page import as_list
from scraping.urls import home_url, outlet_name, same_site, web_url, with_query

_SHORTEST_WHOLE_ARTICLE = 1000  # characters
_EXCERPT_END = re.compile(
    r"…|\.\.\.|read (more|the (full|rest))|continue reading|weiterlesen", re.I
)
_FEED_END = re.compile(rb"</(rss|feed|rdf:RDF)\s*>", re.IGNORECASE)
_EMAIL = re.compile(r"\S+@\S+")
POSTS_ROUTE = "wp/v2/posts"
NEWEST_POSTS = 300  # on the first reading, unless backfilling
_POST_FIELDS = "link,guid,title,date,date_gmt,modified,modified_gmt,content.protected"


def parse_feed(response: Response) -> Any:
    """The feed as feedparser gives it."""
    # As a stream: given bytes or a string, feedparser may open them as a file or an address.
    feed = feedparser.parse(
        io.BytesIO(response.body.lstrip()),
        response_headers={"content-type": response.headers.get("content-type", "application/xml")},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") and not feed.entries:
        raise ScrapeError("The server sent something else where a feed was due.", temporary=True)
    return feed


def read_feed(response: Response) -> ListingResult:
    feed = parse_feed(response)
    site = web_url(feed.feed.get("link"), response.url) or response.url
    guids = Counter(item.get("id") for item in feed.entries)
    entries = [
        Entry(
            url=url,
            title=_title(item),
            byline=_EMAIL.sub("", html_to_line(item.get("author", ""))).strip(" ()"),
            published=item_time(item, "published") or item_time(item, "updated"),
            modified=item_time(item, "updated"),
            guid=item.get("id", "") if guids[item.get("id")] == 1 else "",
            text=_whole_text(item),
        )
        for item in feed.entries
        if (url := _link(item, site, response.url))
    ]
    cut_short = feed.bozo and not _FEED_END.search(response.body.replace(b"\0", b""))
    problem = "The feed is cut short." if cut_short else ""
    return ListingResult(
        Kind.FEED, entries, _site_url(site, response.url, entries), problem=problem
    )


def read_json_feed(response: Response) -> ListingResult:
    feed = response.json()
    version, items = (feed.get(k) if isinstance(feed, dict) else None for k in ("version", "items"))
    if "jsonfeed.org/version/" not in str(version) or not isinstance(items, list):
        raise ScrapeError("The address gives JSON that is not a JSON Feed.")
    items = [item for item in items if isinstance(item, dict)]
    guids = Counter(str(item.get("id", "")) for item in items)
    entries = [
        Entry(
            url=url,
            title=" ".join(str(item.get("title") or "").split()),
            byline=_json_authors(item) or _json_authors(feed),
            published=parse_time(item.get("date_published")),
            modified=parse_time(item.get("date_modified")),
            guid=guid if guids[guid] == 1 else "",
            text=_if_whole(
                html_to_text(item.get("content_html") or "", mark_quotes=False)
                or item.get("content_text")
                or ""
            ),
        )
        for item in items
        # `url` is optional, and an id is often the permalink.
        for guid in [str(item.get("id", ""))]
        if (url := web_url(item.get("url"), response.url) or web_url(guid))
    ]
    site = web_url(feed.get("home_page_url"), response.url) or response.url
    return ListingResult(Kind.FEED, entries, _site_url(site, response.url, entries))


def _json_authors(node: dict[str, Any]) -> str:
    authors = as_list(node.get("authors") or node.get("author"))  # versions 1.1 and 1
    return ", ".join(a["name"] for a in authors if isinstance(a, dict) and a.get("name"))


def item_time(item: Any, name: str) -> Time | None:
    # dict's own `get`, because feedparser answers for a missing `updated` with a warning.
    written, in_utc = dict.get(item, name), dict.get(item, f"{name}_parsed")
    if not written:
        return None
    parsed = datetime.fromtimestamp(timegm(in_utc), UTC) if in_utc else None
    return parse_time(written) or parsed  # feedparser knows more spellings, but drops the zone


def _title(item: Any) -> str:
    title = item.get("title", "")
    is_plain = item.get("title_detail", {}).get("type") == "text/plain" and "&" not in title
    return " ".join(title.split()) if is_plain else html_to_line(title)


def _link(item: Any, site: str, base: str) -> str | None:
    """The item's page. A link blog's main link leads elsewhere, and its own page is "related"."""
    main = item.get("feedburner_origlink") or item.get("link")
    if item.get("guidislink") and main == item.get("id") and not re.match(r"/|https?:", main):
        return None  # feedparser takes a bare id for a link
    related = (link.get("href") for link in item.get("links", []) if link.get("rel") == "related")
    links = [url for link in (main, *related) if (url := web_url(link, base))]
    return next((url for url in links if same_site(url, site)), links[0] if links else None)


def _whole_text(item: Any) -> str:
    markup = max(
        (content.get("value", "") for content in item.get("content", [])), key=len, default=""
    )
    return _if_whole(html_to_text(markup, mark_quotes=False))


def _if_whole(text: str) -> str:
    is_whole = len(text) >= _SHORTEST_WHOLE_ARTICLE and not _EXCERPT_END.search(text[-200:])
    return text if is_whole else ""


def _site_url(declared: str, feed_url: str, entries: list[Entry]) -> str:
    """Feeds often live on a host of their own; the outlet is where the articles are."""
    if not entries:
        return home_url(feed_url)
    if any(same_site(entry.url, declared) for entry in entries):
        return home_url(declared)
    site, count = Counter(outlet_name(entry.url) for entry in entries).most_common(1)[0]
    usual = next(entry.url for entry in entries if outlet_name(entry.url) == site)
    return home_url(usual if count > len(entries) / 2 else feed_url)


def is_posts_api(url: str) -> bool:
    return bool(re.search(r"wp/v2/(sites/[^/]+/)?posts/*$", unquote(url)))


def read_posts(url: str, fetcher: Fetcher, window: Window) -> ListingResult:
    """Posts from the newest back to the edge of `window`."""
    found = ListingResult(Kind.WORDPRESS)
    try:
        for batch in wordpress.batches(fetcher, with_query(url, _fields=_POST_FIELDS)):
            entries = [entry for post in batch.items if (entry := post_entry(post))]
            found.entries += entries
            if entries and window.has_passed(entries[-1].published):
                break
            if window == Window() and len(found.entries) >= NEWEST_POSTS:
                break
    except ScrapeError as error:
        if not found.entries:
            raise
        found.problem = f"Not all posts could be listed. {error}"
    found.site_url = _site_url(url, url, found.entries)
    return found


def post_entry(post: dict[str, Any]) -> Entry | None:
    url, content = web_url(str(post.get("link") or "")), post.get("content")
    if url is None or (isinstance(content, dict) and content.get("protected")):
        return None
    return Entry(
        url=url,
        title=html_to_line(wordpress.rendered(post, "title")),
        published=wordpress.time_of(post, "date"),
        modified=wordpress.time_of(post, "modified"),
        guid=html_to_line(wordpress.rendered(post, "guid")),
    )
