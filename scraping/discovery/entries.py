"""What every kind of listing is asked and what it answers."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from enum import StrEnum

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
    published: datetime | date | None = None
    modified: datetime | date | None = None
    guid: str = ""
    text: str = ""
    """The whole article, if the listing carries it."""
    certain: bool = True
    """False for a mere link, which may as well lead to a section or an imprint."""

    @property
    def moment(self) -> datetime | None:
        told = self.published or self.modified
        return as_moment(told) if told else None


@dataclass(frozen=True)
class Window:
    """How much of an archive to read."""

    back_to: date | None = None
    """Everything since this day. Without it, only the newest entries."""
    unread_since: datetime | None = None
    """What is older than this has been read before."""

    def excludes(self, told: datetime | date | None) -> bool:
        return bool(self.back_to and told and date(told.year, told.month, told.day) < self.back_to)

    def has_passed(self, told: datetime | date | None) -> bool:
        """Whether a listing that runs from new to old has nothing more to give."""
        was_read = bool(self.unread_since and told and as_moment(told) < self.unread_since)
        return was_read or self.excludes(told)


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


def as_moment(told: datetime | date) -> datetime:
    """For ordering: a date stands at midnight, and a time without a zone counts as UTC."""
    moment = told if isinstance(told, datetime) else datetime.combine(told, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
