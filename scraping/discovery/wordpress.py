"""The WordPress posts API."""

from typing import Any
from urllib.parse import unquote

from scraping import wordpress
from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.markup import html_to_line
from scraping.urls import home_url, web_url, with_query

POSTS_ROUTE = "wp/v2/posts"
NEWEST_POSTS = 300  # on the first reading, unless backfilling
_FIELDS = "link,guid,title,date,date_gmt,modified,modified_gmt,content.protected"


def is_posts_api(url: str) -> bool:
    return unquote(url).rstrip("/").endswith(POSTS_ROUTE)


def read_posts(url: str, fetcher: Fetcher, window: Window) -> ListingResult:
    """Posts from the newest back to the edge of `window`."""
    found = ListingResult(Kind.WORDPRESS, site_url=home_url(url))
    try:
        for batch in wordpress.batches(fetcher, with_query(url, _fields=_FIELDS)):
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
