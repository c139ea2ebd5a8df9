"""The contract that every comment platform's adapter fulfils."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.page import Page
from scraping.records import Comment

MOST_PAGES = 2000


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


def page_numbers() -> Iterator[int]:
    """1, 2, 3 and so on, for a loop that must end even if the server never says so."""
    yield from range(1, MOST_PAGES + 1)
    raise ScrapeError(f"The comments run to more than {MOST_PAGES:,} pages.")


def count_mismatch() -> Partial:
    return Partial("Fewer or other comments arrived than were announced, so none was removed.")
