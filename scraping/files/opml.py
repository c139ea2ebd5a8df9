"""A feed reader's list of subscriptions."""

from collections.abc import Iterator
from pathlib import Path

from scraping.files.entries import Entry, Feed, Rejected
from scraping.files.xml_stream import Element, elements, name_of, place_of
from scraping.urls import pasted_url, web_url


def read_opml(path: Path) -> Iterator[Entry]:
    for top in elements(path, depth=2):
        for outline in top.iter():
            if name_of(outline) == "outline":
                yield from _feed(outline)


def _feed(outline: Element) -> Iterator[Entry]:
    """An outline without an address is a folder."""
    told = {name.lower(): value.strip() for name, value in outline.items()}
    if not (address := told.get("xmlurl") or told.get("htmlurl")):
        return
    if url := pasted_url(address.removeprefix("feed://").removeprefix("feed:")):
        title, site_url = told.get("title") or told.get("text", ""), web_url(told.get("htmlurl"))
        yield Feed(place_of(outline), url, title, site_url or "")
    else:
        yield Rejected(place_of(outline), "The feed's address is not a web address.")
