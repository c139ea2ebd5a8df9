"""A fetched HTML page, parsed once for discovery, extraction and the comment platforms."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Self

from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from scraping.dates import earliest_moment, parse_time
from scraping.errors import ScrapeError
from scraping.fetching.response import LONG_AGO, Response, read_body, unpacked
from scraping.markup import parse_html
from scraping.urls import web_url

_PAGE_END = re.compile(r"</(body|html)\s*>", re.IGNORECASE)
# Cache plugins sign a page in an HTML comment at its end, most with the time.
_CACHE_STAMP = re.compile(r"<!--[^>]*cach(?:e|ing)[^>]*>", re.IGNORECASE)
_STAMPED_TIME = re.compile(
    r"(?<=@)\d{10}"
    r"|(?:\d{4}-\d\d-\d\d|\d\d(?:\.\d\d\.| \w{3} )\d{4})[ T][\d:]{8}(?: GMT|[+-][\d:]{5})?"
)


class Page:
    """Readers share `tree`, so they copy it before changing it."""

    def __init__(
        self, html: str, url: str = "", link_header: str = "", made_at: datetime | None = None
    ) -> None:
        self._made_at_by_headers = made_at
        self.html = html
        self.url = url
        self.link_header = link_header
        self.tree = parse_html(html)

    @classmethod
    def from_response(cls, response: Response) -> Self:
        return cls(response.text, response.url, response.headers.get("link", ""), response.made_at)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """A saved page, which may be gzipped."""
        try:
            with path.open("rb") as file:
                body = unpacked(read_body(iter(partial(file.read, 2**16), b"")))
        except OSError as error:
            raise ScrapeError(f"The file cannot be read: {error.strerror}.") from None
        return cls(html_to_unicode(None, body)[1])

    def meta(self, name: str) -> str:
        """The content of the first `<meta>` with this lower-case name, property or itemprop."""
        return self._meta.get(name, "")

    def links(self, rel: str, *types: str) -> list[str]:
        """Addresses of the `<link>` elements with this relation and, if any are given, type."""
        found = (
            self.resolve(link.get("href"))
            for link in self.tree.iter("link")
            if rel in link.get("rel", "").lower().split()
            and (not types or link.get("type", "").lower() in types)
        )
        return list(dict.fromkeys(filter(None, found)))

    def resolve(self, link: str | None) -> str | None:
        return web_url(link, self._base_url)

    @property
    def is_whole(self) -> bool:
        """False if the source stops early, as when a server without Content-Length hangs up."""
        return _PAGE_END.search(self.html) is not None

    @cached_property
    def made_at(self) -> datetime | None:
        """As `Response.made_at`, but minding what a cache plugin wrote into the page."""
        times = [self._made_at_by_headers]
        if stamps := " ".join(_CACHE_STAMP.findall(self.html[-2000:])):
            provided = map(parse_time, _STAMPED_TIME.findall(stamps))
            times += [earliest_moment(time) for time in provided if time] or [LONG_AGO]
        return min(filter(None, times), default=None)

    @cached_property
    def body_classes(self) -> set[str]:
        body = self.tree.find("body")
        return set() if body is None else set(body.get("class", "").split())

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        """The page's top-level schema.org objects, with `@graph` opened."""
        nodes: list[dict[str, Any]] = []
        for script in self.tree.iter("script"):
            if script.get("type", "").lower() == "application/ld+json":
                try:
                    nodes.extend(_top_level(json.loads(script.text or "", strict=False)))
                except (ValueError, RecursionError):
                    continue  # hand-made blocks are often broken; the others may be fine
        return nodes

    @cached_property
    def _base_url(self) -> str:
        base = self.tree.find("head/base[@href]")
        return (base is not None and web_url(base.get("href"), self.url)) or self.url

    @cached_property
    def _meta(self) -> dict[str, str]:
        contents: dict[str, str] = {}
        for element in self.tree.iter("meta"):
            for attribute in ("property", "name", "itemprop"):
                if (name := element.get(attribute)) and element.get("content"):
                    contents.setdefault(name.lower(), element.get("content").strip())
        return contents


def select(root: HtmlElement, css: str) -> list[HtmlElement]:
    """The elements that match a CSS selector, `root` included, in the page's order."""
    return _compiled(css)(root)


def as_list(value: Any) -> list[Any]:
    """In JSON-LD any property may hold one value or several."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def types_of(node: dict[str, Any]) -> set[str]:
    return {str(name).rpartition("/")[2] for name in as_list(node.get("@type"))}


def _top_level(value: Any) -> Iterator[dict[str, Any]]:
    for node in as_list(value):
        if isinstance(node, dict):
            yield node
            yield from _top_level(node.get("@graph"))
            yield from _top_level(node.get("mainEntity"))


@lru_cache(maxsize=256)
def _compiled(css: str) -> CSSSelector:
    return CSSSelector(css, translator="html")
