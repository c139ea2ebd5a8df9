"""An HTTP response, read whole and within the size limit."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from w3lib.encoding import html_to_unicode

from scraping.errors import ScrapeError
from scraping.markup import parse_html
from scraping.urls import web_url

MAX_BYTES = 15 * 2**20
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
# What is known of a copy from a cache that does not say when it was made.
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_CACHE_STATUS = re.compile("cache(?:-status)?$")
_FROM_CACHE = re.compile("hit|stale|updating", re.IGNORECASE)
_MAY_REFRESH = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
# A refresh in <noscript> leads to "please enable JavaScript", and one in a feed is an item's.
_META_REFRESH = (
    "//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']"
    "[not(ancestor::noscript | ancestor::template | ancestor::rss | ancestor::feed)]/@content"
)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(["']?)(.*)""", re.IGNORECASE)
_LONGEST_REFRESH = 10  # seconds; a page that waits longer is meant to be read
_STATUS_HINTS = {
    401: "it wants a sign-in",
    402: "it wants payment",
    403: "it refuses this program",
    404: "there is no such page",
    410: "the page was removed",
    429: "too many requests",
    451: "it is blocked in this region",
}


@dataclass(frozen=True)
class Validators:
    """What lets a server answer "not modified" next time."""

    etag: str = ""
    last_modified: str = ""


@dataclass(frozen=True)
class Response:
    url: str  # after redirects
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def text(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body, url=self.url)[1]

    @property
    def not_modified(self) -> bool:
        return self.status == httpx.codes.NOT_MODIFIED

    @property
    def validators(self) -> Validators:
        return Validators(self.headers.get("etag", ""), self.headers.get("last-modified", ""))

    @property
    def refresh_url(self) -> str | None:
        """Where a meta refresh or a `Refresh` header sends the reader straight on to."""
        values = self.headers.get_list("refresh")
        if "html" in self.headers.get("content-type", "html") and _MAY_REFRESH.search(self.body):
            values += parse_html(self.text).xpath(_META_REFRESH)
        match = _REFRESH.match(values[0]) if values else None
        if not match or int(match[1]) > _LONGEST_REFRESH:
            return None
        url = web_url(match[3].partition(match[2])[0] if match[2] else match[3], self.url)
        return url if url and url.partition("#")[0] != self.url else None

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, if it does."""
        value = self.headers.get("retry-after", "").strip()
        if value.isdecimal():
            return float(value)
        moment = self._time("retry-after")
        return (moment - datetime.now(UTC)).total_seconds() if moment else None

    @property
    def made_at(self) -> datetime | None:
        """The content is at least as recent as this. None if no header speaks of its age."""
        age, times = self.headers.get("age", "").strip(), [self._time("last-modified")]
        if age.isdecimal() and len(age) < 10:
            times.append(datetime.now(UTC) - timedelta(seconds=int(age)))
        if any(times):
            return min(filter(None, times))
        statuses = (v for name, v in self.headers.items() if _CACHE_STATUS.search(name))
        return LONG_AGO if any(map(_FROM_CACHE.search, statuses)) else None

    def _time(self, header: str) -> datetime | None:
        try:
            moment = parsedate_to_datetime(self.headers.get(header, "").strip())
        except ValueError:
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC)

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            sent = "a web page" if self.body.lstrip().startswith(b"<") else "something else"
            raise ScrapeError(
                f"The server sent {sent} where JSON was due.", temporary=True
            ) from None


class StatusError(ScrapeError):
    """The server answered with an error status. Some APIs explain it in `response`."""

    def __init__(self, response: Response) -> None:
        hint = (
            _STATUS_HINTS.get(response.status)
            or httpx.codes.get_reason_phrase(response.status).lower()
        )
        super().__init__(
            f"The server answered {response.status}" + (f": {hint}." if hint else "."),
            temporary=response.status in (408, 429) or httpx.codes.is_server_error(response.status),
        )
        self.response = response


def read_body(chunks: Iterable[bytes], encoding: str = "", max_bytes: int = MAX_BYTES) -> bytes:
    """Join and decompress `chunks`, giving up as soon as the result passes `max_bytes`."""
    encoding = encoding.strip().lower()
    if encoding in ("gzip", "x-gzip", "deflate"):
        chunks = _inflate(chunks, max_bytes)
    elif encoding in ("br", "zstd", "compress") or "," in encoding:
        raise ScrapeError("The server compressed its answer in a way that was not asked for.")
    body = bytearray()
    for chunk in chunks:
        body += chunk
        check_size(body, max_bytes)
    return bytes(body)


def check_size(body: bytes | bytearray, max_bytes: int = MAX_BYTES) -> None:
    if len(body) > max_bytes:
        raise ScrapeError(f"The content is larger than {max_bytes // 2**20} MiB.")


def unpacked(body: bytes, max_bytes: int = MAX_BYTES) -> bytes:
    """The content of a body that may be a gzip file, as sitemaps are whatever their headers say."""
    return read_body([body], "gzip", max_bytes) if body.startswith(b"\x1f\x8b") else body


def _inflate(chunks: Iterable[bytes], max_bytes: int) -> Iterator[bytes]:
    # httpx inflates a whole network chunk at once, which a bomb turns into 64 MiB.
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    started = False
    for chunk in chunks:
        started = started or bool(chunk)
        try:
            yield inflater.decompress(chunk, max_bytes + 1)
        except zlib.error:
            raise ScrapeError("The compressed answer is damaged.", temporary=True) from None
        if inflater.unused_data:
            break
    if started and not inflater.eof:
        raise ScrapeError("The compressed answer was cut short.", temporary=True)
