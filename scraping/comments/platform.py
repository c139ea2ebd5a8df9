"""The contract that every comment platform's adapter fulfils."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import StatusError
from scraping.markup import has_markup, html_to_text, typed_to_text
from scraping.page import Page
from scraping.records import Comment

MOST_PAGES = 2000
# A whole string, and not the first part of one that the script goes on to build.
_STRING_VALUE = r"""["']?\s*[:=]\s*["']([^"'\n]+)["'](?!\s*\+)"""


@dataclass(frozen=True)
class Removed:
    """The platform marks this comment as deleted, hidden or spam."""

    id: str


@dataclass(frozen=True)
class Partial:
    """There may be more comments than were read, so none may be taken for removed."""

    note: str = ""
    """For the outlet's page: why, and what the user can do."""


@dataclass(frozen=True)
class AsOf:
    """What was read may be a cache's copy from this moment, which lacks any later comment."""

    moment: datetime | None
    """None if nothing suggests so."""


Finding = Comment | Removed | Partial | AsOf


@dataclass(frozen=True)
class Selectors:
    """CSS selectors for comments in a page. The fields are looked for within each comment."""

    comment: str
    text: str = ""
    author: str = ""
    time: str = ""
    votes: str = ""
    next_page: str = ""


@dataclass(frozen=True)
class Options:
    disqus_key: str = field(default="", repr=False)  # tracebacks and logs must not show it
    hacker_news: bool = False
    selectors: Selectors | None = None
    bluesky: bool = False
    coral_url: str = ""
    coral_token: str = field(default="", repr=False)
    openweb_token: str = field(default="", repr=False)


class Platform(ABC):
    """One platform's comments on one article's page."""

    name: ClassVar[str]
    """Stored with each comment: a platform only ever removes its own."""
    label: ClassVar[str]

    def __init__(self, page: Page, fetcher: Fetcher, options: Options) -> None:
        self.page = page
        self.fetcher = fetcher
        self.options = options

    @abstractmethod
    def is_present(self) -> bool:
        """Whether the page uses this platform. Makes no request."""

    @abstractmethod
    def read(self) -> Iterator[Finding]:
        """Yield the whole thread. Ending without `Partial` or an error vouches that it is whole."""

    def search(self, *patterns: str) -> str:
        """The group of the first pattern that matches the page's source, or else ""."""
        matches = (re.search(pattern, self.page.html) for pattern in patterns)
        return next((match[1] for match in matches if match), "")

    def script_value(self, name: str) -> str:
        """The string that the page's scripts give a variable or key. `name` is a pattern."""
        literal = self.search(rf"(?:{name}){_STRING_VALUE}")
        with suppress(ValueError):
            return json.loads(f'"{literal}"')
        return literal


def page_numbers() -> Iterator[int]:
    """1, 2, 3 and so on, for a loop that must end even if the server never says so."""
    yield from range(1, MOST_PAGES + 1)
    raise ScrapeError(f"The comments run to more than {MOST_PAGES:,} pages.")


def follow_cursor(fetch: Callable[[Any], tuple[list[Any], Any]]) -> Iterator[Any]:
    """Every page's items. `fetch` takes a cursor, None at first, and gives items and the next."""
    cursor, used = None, set()
    for _ in page_numbers():
        items, cursor = fetch(cursor)
        yield from items
        if cursor is None:
            return
        if cursor in used:
            raise ScrapeError("The API gives the same page again and again.")
        used.add(cursor)


@contextmanager
def token_errors(codes: tuple[bytes, ...] = ()) -> Iterator[None]:
    """Explains a refusal of the outlet's token: a 401, a 403, or a body with one of `codes`."""
    try:
        yield
    except StatusError as error:
        response = error.response
        if response.status in (401, 403) or any(code in response.body for code in codes):
            raise ScrapeError("The token in the outlet's settings was refused.") from None
        raise


def body_text(body: str) -> str:
    """For a platform whose comments come as HTML or as they were typed."""
    return html_to_text(body, keep_newlines=True) if has_markup(body) else typed_to_text(body)


def count_mismatch() -> Partial:
    return Partial("Fewer or other comments arrived than were announced, so none was removed.")
