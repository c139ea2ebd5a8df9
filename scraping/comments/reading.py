"""Finds the platforms on a page and reads their threads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from scraping.comments.any_page import MORE_COUNTED, AnyPage, detected_comments
from scraping.comments.bluesky import Bluesky
from scraping.comments.coral import Coral
from scraping.comments.discourse import Discourse
from scraping.comments.disqus import Disqus
from scraping.comments.ghost import Ghost
from scraping.comments.guardian import Guardian
from scraping.comments.hacker_news import HackerNews
from scraping.comments.in_page import OutletSelectors, stated_counts
from scraping.comments.openweb import OpenWeb
from scraping.comments.platform import AsOf, Finding, Options, Partial, Platform, Removed
from scraping.comments.schema_org import SchemaOrg, described_comments
from scraping.comments.substack import Substack
from scraping.comments.viafoura import Viafoura
from scraping.comments.wordpress import WordPress
from scraping.dates import earliest_moment
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.page import Page
from scraping.records import Comment, Thread

MOST_COMMENTS = 100_000
_STILL_CURRENT = timedelta(seconds=10)


class XenForo(Platform):
    """It can be detected, but has no public API."""

    name = "xenforo"
    label = "XenForo"

    def is_present(self) -> bool:
        return any(m in self.page.html for m in ("wp-forum-connect-comments", "/civis/threads/"))

    def read(self) -> Iterator[Finding]:
        yield Partial(
            "XenForo was seen but cannot be read: each forum's markup differs. Set the outlet's "
            "CSS selectors, with the link to the forum thread as the next page, or import an "
            "export of the forum."
        )


PLATFORMS: tuple[type[Platform], ...] = (
    WordPress, Disqus, Guardian, Discourse, Substack, Ghost, Coral, OpenWeb, Viafoura, XenForo,
)  # fmt: skip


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
        _read_markup(SchemaOrg(page, fetcher, options), AnyPage(page, fetcher, options), result)
    read(HackerNews, Bluesky)
    return result


def comments_in_markup(page: Page) -> list[Comment]:
    """Those that the page itself shows or describes. Makes no request."""
    return max(described_comments(page), detected_comments(page), key=len)


def _read_markup(described: SchemaOrg, detected: AnyPage, result: FetchResult) -> None:
    """Both would give the same comments under other ids, so only the fuller one gives any."""
    # What a page shows beside a platform's whole, empty thread is a cache's old copy.
    is_settled = any(thread.complete for thread in result.threads)
    is_fuller = not is_settled and len(detected.shown) > len(described.shown)
    if not is_fuller and described.is_present():
        read_platform(described, result)
    if is_fuller or (not described.shown and not result.platforms and detected.is_present()):
        read_platform(detected, result)
    elif not (described.shown or detected.shown or result.notes) and any(
        stated_counts(detected.page)
    ):
        result.notes.append(MORE_COUNTED)  # They are on another platform than the one recognised.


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
    if comments or not isinstance(platform, SchemaOrg | AnyPage):
        result.platforms.append(platform.label)
