"""Finds the platforms on a page and reads their threads."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from scraping.comments.discourse import Discourse
from scraping.comments.disqus import Disqus
from scraping.comments.guardian import Guardian
from scraping.comments.hacker_news import HackerNews
from scraping.comments.in_page import OutletSelectors
from scraping.comments.platform import AsOf, Options, Partial, Platform, Removed
from scraping.comments.schema_org import SchemaOrg
from scraping.comments.substack import Substack
from scraping.comments.unsupported import Coral, OpenWeb, Viafoura, XenForo
from scraping.comments.wordpress import WordPress
from scraping.dates import earliest_moment
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.page import Page
from scraping.records import Comment, Thread

PLATFORMS: tuple[type[Platform], ...] = (
    WordPress, Disqus, Guardian, Discourse, Substack, Coral, OpenWeb, Viafoura, XenForo,
)  # fmt: skip
MOST_COMMENTS = 100_000
_STILL_CURRENT = timedelta(seconds=10)


@dataclass
class FetchResult:
    threads: list[Thread] = field(default_factory=list)
    platforms: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[ScrapeError] = field(default_factory=list)


def read_comments(page: Page, fetcher: Fetcher, options: Options) -> FetchResult:
    """A platform's failure is not raised: what arrived before it is kept, as a partial thread."""
    result = FetchResult()

    def read(*kinds: type[Platform]) -> None:
        for platform in (kind(page, fetcher, options) for kind in kinds):
            if platform.is_present():
                read_platform(platform, result)

    # An outlet's own selectors and schema.org show the same comments under other ids.
    read(OutletSelectors)
    if not result.platforms:
        read(*PLATFORMS)
    if not result.errors and not any(thread.comments for thread in result.threads):
        read(SchemaOrg)
    read(HackerNews)
    return result


def read_platform(platform: Platform, result: FetchResult) -> None:
    comments: dict[str, Comment] = {}
    removed, complete = [], True
    cached_at: list[datetime] = []
    try:
        for finding in platform.read():
            if isinstance(finding, Partial):
                complete = False
                result.notes += [finding.note] if finding.note else []
            elif isinstance(finding, Removed):
                removed.append(finding.id)
            elif isinstance(finding, AsOf):
                if finding.moment and finding.moment < datetime.now(UTC) - _STILL_CURRENT:
                    cached_at.append(finding.moment)
            elif finding.text and not (finding.is_truncated and finding.id in comments):
                comments[finding.id] = finding
            if len(comments) >= MOST_COMMENTS:
                raise ScrapeError(f"Only the first {MOST_COMMENTS:,} comments were read.")
    except ScrapeError as error:
        complete = False
        message = f"{platform.label} comments: {error}"
        result.errors.append(ScrapeError(message, temporary=error.temporary))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        # Adapters take a response's documented shape for granted; this is where that is checked.
        complete = False
        result.errors.append(ScrapeError(f"{platform.label} comments came in an unknown form."))
    # A cached copy is no older than any comment that it shows.
    shown = (earliest_moment(c.published) for c in comments.values() if c.published)
    as_of = max([min(cached_at), *shown]) if cached_at else None
    thread = Thread(tuple(comments.values()), platform.name, complete, tuple(removed), as_of)
    result.threads.append(thread)
    # Countless pages state a count of 0 without ever describing a comment.
    if comments or not isinstance(platform, SchemaOrg):
        result.platforms.append(platform.label)
