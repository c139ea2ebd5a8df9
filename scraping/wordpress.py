"""The parts of WordPress's REST API that posts and comments share."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import StatusError
from scraping.page import Page
from scraping.urls import with_query

HOSTED_API = "https://public-api.wordpress.com"  # for the sites that WordPress.com hosts
PAGE_SIZE = 100  # the most that WordPress allows
COMMENT_TYPES = ("", "comment", "wpdiscuz_sticky")  # and not pingbacks or private notes
_RELATION = "https://api.w.org/"
_ROOT_IN_HEADER = re.compile(r'<([^>]+)>\s*;\s*rel="https://api\.w\.org/"')
_MOST_PAGES = 2000
_WIDEST_OFFSET = timedelta(hours=14)


class Batch(NamedTuple):
    items: list[dict[str, Any]]
    total: int | None
    """The size of the whole collection when this page was served."""
    made_at: datetime | None


def endpoint(page: Page, route: str) -> str | None:
    """The address of a route such as "wp/v2/posts", if the page names the site's API."""
    in_header = map(page.resolve, _ROOT_IN_HEADER.findall(page.link_header))
    root = next(filter(None, (*page.links(_RELATION), *in_header)), None)
    is_hosted = (
        root.startswith(f"{HOSTED_API}/") if root else page.meta("generator") == "WordPress.com"
    )
    if is_hosted:
        site = unquote(root or "").partition("/sites/")[2].strip("/") or urlsplit(page.url).netloc
        namespace, _, collection = route.rpartition("/")
        return f"{HOSTED_API}/{namespace or 'wp/v2'}/sites/{site}/{collection}"
    # Both "/wp-json/" and "/?rest_route=/" continue in the same way.
    return root and f"{root.removesuffix('%2F').rstrip('/')}/{route}"


def batches(fetcher: Fetcher, url: str) -> Iterator[Batch]:
    """Every page of a collection. A short page is not the end: items are hidden after paging."""
    previous = None
    for number in range(1, _MOST_PAGES + 1):
        try:
            response = fetcher.get(with_query(url, per_page=PAGE_SIZE, page=number))
        except StatusError as error:
            if number > 1 and b"rest_post_invalid_page_number" in error.response.body:
                return
            raise
        items = response.json()
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise ScrapeError("WordPress's API answered in an unknown form.")
        if items and items == previous:
            raise ScrapeError("WordPress's API gives the same page again and again.")
        total, pages = (
            response.headers.get(name, "") for name in ("x-wp-total", "x-wp-totalpages")
        )
        yield Batch(items, int(total) if total.isdecimal() else None, response.made_at)
        if number >= int(pages) if pages.isdecimal() else not items:
            return
        previous = items
    raise ScrapeError(f"WordPress's API has more than {_MOST_PAGES:,} pages here.")


def time_of(item: dict[str, Any], field: str) -> datetime | None:
    """`date_gmt` is UTC without a suffix and `date` is local; their difference is the zone."""
    try:
        utc = datetime.fromisoformat(item[f"{field}_gmt"]).replace(tzinfo=UTC)
        offset = (
            datetime.fromisoformat(item.get(field) or utc.isoformat()).replace(tzinfo=UTC) - utc
        )
    except (KeyError, TypeError, ValueError):
        return None
    is_zone = abs(offset) <= _WIDEST_OFFSET and not offset % timedelta(minutes=15)
    return utc.astimezone(timezone(offset)) if is_zone else utc


def rendered(item: dict[str, Any], field: str) -> str:
    value = item.get(field)
    return str(value.get("rendered") or "") if isinstance(value, dict) else ""
