"""The types that all listings share: feeds, sitemaps, APIs and front pages."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from scraping.dates import Time, as_moment, day_of
from scraping.fetching.response import Validators


class Kind(StrEnum):
    PAGE = "page"
    FEED = "feed"
    SITEMAP = "sitemap"
    WORDPRESS = "WordPress"
    ARTICLE = "article"  # the address turned out to be one article, which is then the only entry


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    title: str = ""
    byline: str = ""
    published: Time | None = None
    modified: Time | None = None
    guid: str = ""
    text: str = ""
    """The whole article, if the listing carries it."""
    certain: bool = True
    """False for a mere link, which may as well lead to a section or an imprint."""

    @property
    def moment(self) -> datetime | None:
        provided = self.published or self.modified
        return as_moment(provided) if provided else None


@dataclass(frozen=True)
class Window:
    """How much of an archive to read."""

    back_to: date | None = None
    """Everything since this day. Without it, only the newest entries."""
    unread_since: datetime | None = None
    """What is older than this has been read before."""

    def excludes(self, provided: Time | None) -> bool:
        return bool(self.back_to and provided and day_of(provided) < self.back_to)

    def has_passed(self, provided: Time | None) -> bool:
        """Whether a listing that runs from new to old has nothing more to give."""
        was_read = bool(self.unread_since and provided and as_moment(provided) < self.unread_since)
        return was_read or self.excludes(provided)


@dataclass
class ListingResult:
    kind: Kind
    entries: list[Entry] = field(default_factory=list)
    site_url: str = ""
    advertised: list[str] = field(default_factory=list)
    """Further listings that a page names."""
    guessed: list[str] = field(default_factory=list)
    """Usual places for those that it does not name."""
    validators: Validators = field(default_factory=Validators)
    problem: str = ""
    """Why only a part could be read."""
    is_problem_temporary: bool = True
