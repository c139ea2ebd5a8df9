"""Title, byline, time of publication and canonical address."""

import re
from collections.abc import Iterator
from copy import copy
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from scraping.dates import Time, day_of, parse_time
from scraping.libraries import trafilatura
from scraping.markup import parse_html
from scraping.page import Page, types_of
from scraping.urls import is_front_page, same_site, without_tracking

_ARTICLE_TYPE = re.compile(r"\w*Article|\w*BlogPosting|Report|Review")
_DATE_META = (
    "article:published_time", "datepublished", "og:published_time", "parsely-pub-date", "pubdate",
    "publishdate", "publish-date", "sailthru.date", "dc.date.issued", "dcterms.created",
    "dc.date", "date",
)  # fmt: skip
_DATE_ELEMENTS = (
    "//*[@itemprop='datePublished']/@datetime",
    "//time[@pubdate or contains(@class, 'publish')]/@datetime",
    "(//h1/following::time | //article//time)[not(contains(@class, 'updat'))][@datetime]/@datetime",
)
# A date in the address only counts when the page gives none, and is never guessed from a year.
_DATE_SEARCH = {"original_date": True, "extensive_search": False, "deferred_url_extractor": True}
_FIRST_PLAUSIBLE_YEAR = 1800
_TITLE_SEPARATOR = r"\s+[-–—|·»:]+\s+"


class Metadata(NamedTuple):
    title: str
    byline: str
    published: Time | None


NO_METADATA = Metadata("", "", None)


def read_metadata(page: Page, tree: HtmlElement, listed: Metadata) -> Metadata:
    """`tree` is the page without comments and side columns, whose names and dates mislead."""
    # A listing's date goes before one found in the text, which may be today's, in the masthead.
    published = best_time(*_declared_times(page, tree), listed.published)
    # Most pages declare it all, and searching the body takes several times as long.
    for scope in (_declarations(tree), tree) if published else (tree,):
        found = trafilatura.extract_metadata(scope, page.url or None, _DATE_SEARCH, extensive=False)
        if found.title and found.author:
            break
    return Metadata(
        title=_headline(tree, found.title or "", listed.title),
        byline=found.author or listed.byline,
        published=published or best_time(_written_date(found.date, page)),
    )


def best_time(*times: Time | None) -> Time | None:
    """The first plausible time, or a later one that tells the same day more precisely."""
    latest = datetime.now(UTC).date() + timedelta(days=1)
    plausible = [t for t in times if t and t.year >= _FIRST_PLAUSIBLE_YEAR and day_of(t) <= latest]
    agreeing = (t for t in plausible if abs(day_of(t) - day_of(plausible[0])) <= timedelta(days=1))
    return max(agreeing, key=_precision, default=None)


def canonical_url(page: Page) -> str:
    """The address that the page calls its own, unless that is another site's or the front page."""
    for declared in (*page.links("canonical"), page.resolve(page.meta("og:url"))):
        if (
            declared
            and not is_front_page(declared)
            and (not page.url or same_site(declared, page.url))
        ):
            return without_tracking(declared)
    return without_tracking(page.url)


def article_nodes(page: Page) -> list[dict[str, Any]]:
    """The schema.org objects on the page that describe an article."""
    return [node for node in page.json_ld if any(map(_ARTICLE_TYPE.fullmatch, types_of(node)))]


def _headline(tree: HtmlElement, found: str, listed: str) -> str:
    """The title that was `found` can carry the site's name or, if that is the <h1>, be only it."""
    headings = {" ".join(heading.text_content().split()) for heading in tree.iter("h1", "h2")}
    if listed and (listed in headings or re.match(re.escape(listed) + _TITLE_SEPARATOR, found)):
        return listed
    parts = re.split(_TITLE_SEPARATOR, " ".join(tree.findtext(".//title", "").split()))
    if found in parts:
        return max([found, *(part for part in parts if part in headings)], key=len)
    return found or listed


def _declarations(tree: HtmlElement) -> HtmlElement:
    small = parse_html("<head></head><body></body>")
    head, body = small
    head.extend(map(copy, tree.xpath("//title | //meta | //script")))
    body.extend(map(copy, tree.iter("h1")))
    return small


def _declared_times(page: Page, tree: HtmlElement) -> Iterator[Time | None]:
    stated = [node.get("datePublished") for node in article_nodes(page)[:1]]
    stated += [page.meta(name) for name in _DATE_META]
    stated += [value for path in _DATE_ELEMENTS for value in tree.xpath(path)[:1]]
    return (parse_time(value) for value in stated if value and isinstance(value, str))


def _written_date(found: str | None, page: Page) -> date | None:
    if not found:
        return None
    day = date.fromisoformat(found)
    # htmldate reads "March 2026" as the first of the month, so a first must be spelled out.
    first = rf"(?<!\d)(0?1(?!\d)\D{{1,14}}(\d\d?\D)?{day.year}|{day.year}\D?\d\d?\D?0?1(?!\d))"
    return day if day.day != 1 or re.search(first, f"{page.url} {page.html}") else None


def _precision(time: Time) -> int:
    if not isinstance(time, datetime):
        return 0
    return 1 if time.tzinfo is None else 2
