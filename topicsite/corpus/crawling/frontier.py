"""The crawl frontier: listings put pages into it, and a crawl takes out those that are due."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta

from django import db
from django.db import transaction
from django.db.models import Case, Q, When
from django.utils import timezone

from scraping.dates import as_moment
from scraping.discovery.entries import Entry, Kind, ListingResult, Window
from scraping.discovery.listings import read_listing
from scraping.errors import ScrapeError, StoppedError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Validators
from scraping.urls import without_tracking
from topicsite.corpus.cleaning import clean_key, clean_line, clean_text, stored_url_key
from topicsite.corpus.crawling.sources import LONGEST_URL
from topicsite.corpus.models import Article, Listing, Outlet, TrackedPage
from topicsite.support.bulk import batched
from topicsite.support.errors import UserError

logger = logging.getLogger(__name__)

Origin = Listing.Origin
State = TrackedPage.State

# Listings lag and clocks differ, so each fetch reaches back past the one before.
_OVERLAP = timedelta(days=2)
_REVISITED_ON_REQUEST = 200


def read_listings(
    outlet: Outlet, fetcher: Fetcher, back_to: date | None, since: datetime, *, scheduled: bool
) -> None:
    """Reads the listings that have not been read `since`, and those that they lead to."""
    unread = outlet.listings.filter(Q(read_at=None) | Q(read_at__lt=since)).order_by("pk")
    if scheduled:
        unread = unread.exclude(~Q(problem=""), origin=Origin.GUESSED, kind="")
    tried: list[int] = []
    while listing := unread.exclude(pk__in=tried).first():
        tried.append(listing.pk)
        _fetch_listing(listing, fetcher, back_to)


def store_listing(
    listing: Listing, result: ListingResult, back_to: date | None, started: datetime
) -> None:
    """ETag and `read_at` let the next crawl skip entries, so they are saved after all of those."""
    for entries in batched(result.entries):
        with transaction.atomic():
            track(listing.outlet, entries)
    with transaction.atomic():
        row = Listing.objects.filter(pk=listing.pk)
        if result.kind is Kind.ARTICLE:
            row.delete()
        elif row.update(kind=result.kind, problem=result.problem, etag="", last_modified=""):
            _store_linked_listings(listing, result)
        if not (result.problem and result.is_problem_temporary):
            row.update(
                etag=result.validators.etag,
                last_modified=result.validators.last_modified,
                read_at=started,
                read_back_to=back_to,
            )


def _fetch_listing(listing: Listing, fetcher: Fetcher, back_to: date | None) -> None:
    started, row = timezone.now(), Listing.objects.filter(pk=listing.pk)
    window, validators = Window(back_to), None
    if listing.read_at and listing.read_back_to == back_to:
        window = Window(back_to, listing.read_at - _OVERLAP)
        validators = Validators(listing.etag, listing.last_modified)
    expected = Kind(listing.kind) if listing.kind else None
    if listing.origin != Origin.PASTED:
        expected = Kind.FEED  # or a sitemap, but no page that leads on to further listings
    try:
        with as_scrape_error(listing.url):
            result = read_listing(
                listing.url, fetcher, window, validators=validators, expected=expected
            )
    except ScrapeError as error:
        # A guessed URL is given up when the site refuses it, but not for an outage.
        if not (error.temporary and listing.origin == Origin.GUESSED and not listing.kind):
            row.update(problem=str(error))
        return
    if result is None:
        row.update(problem="", read_at=started)
    else:
        store_listing(listing, result, back_to, started)


def _store_linked_listings(listing: Listing, result: ListingResult) -> None:
    origins = dict.fromkeys(result.advertised, Origin.ADVERTISED)
    origins |= {url: Origin.GUESSED for url in result.guessed if url not in origins}
    linked = [
        Listing(outlet=listing.outlet, url=url, origin=origin, found_on=listing)
        for url, origin in origins.items()
        if url.isprintable() and len(url.encode()) <= LONGEST_URL
    ]
    # A page that suddenly lists nothing is more likely a maintenance notice than a redesign.
    if (result.entries or result.advertised) and not result.problem:
        listing.found.exclude(url__in=origins).delete()
    Listing.objects.bulk_create(linked, ignore_conflicts=True)


def track(outlet: Outlet, entries: Iterable[Entry]) -> None:
    """Queue the new entries, and those known ones that changed since their last visit."""
    now = timezone.now()
    for batch in batched(entry for entry in entries if len(entry.url) <= LONGEST_URL):
        keys = [stored_url_key(entry.url) for entry in batch]
        pages = {page.key: page for page in outlet.pages.filter(key__in=keys)}
        for key, entry in zip(keys, batch, strict=True):
            if (page := pages.get(key)) is None:
                url, dated = clean_line(without_tracking(entry.url)), min(entry.moment or now, now)
                page = pages[key] = TrackedPage(
                    outlet=outlet, url=url, key=key, dated=dated, due_at=now
                )
            if _merge_entry(page, entry, now) and page.pk:
                page.save(update_fields=["guid", "listed", "due_at"])
        added = [page for page in pages.values() if not page.pk]
        TrackedPage.objects.bulk_create(added, ignore_conflicts=True)


def track_article(article: Article) -> TrackedPage:
    """The page of an article that may have come from a file."""
    if page := article.pages.exclude(state=State.VARIANT).first():
        return page
    values = {"article": article, "listed": {"certain": True}}
    created = values | {"url": article.url, "due_at": timezone.now()}
    return TrackedPage.objects.update_or_create(
        outlet_id=article.outlet_id, key=article.url_key, defaults=values, create_defaults=created
    )[0]


def pages_to_visit(outlet: Outlet, back_to: date | None, *, scheduled: bool) -> list[int]:
    """Primary keys: unread pages, then revisits from new to old. On request, more than is due."""
    pages = outlet.pages.exclude(state=State.STORED, article=None)  # deleted by hand
    too_old = Q(state=State.TOO_OLD) & (Q(dated__gte=as_moment(back_to)) if back_to else Q())
    # Each kind by itself, so that it is found through an index.
    due, backfill = (pages.filter(q).values("pk") for q in (Q(due_at__lte=timezone.now()), too_old))
    wanted = Q(pk__in=due.union(backfill))
    if not scheduled:
        for state in (State.STORED, State.FAILED):
            newest = pages.filter(state=state).order_by("-dated", "pk").values_list("pk", flat=True)
            wanted |= Q(pk__in=list(newest[:_REVISITED_ON_REQUEST]))
    # Of two addresses for one article, the one that was found first must also be visited first.
    unread_first = Case(When(state=State.WAITING, then="pk"), default=2**62)
    ordered = TrackedPage.objects.filter(wanted).order_by(unread_first, "-dated", "pk")
    return list(ordered.values_list("pk", flat=True))


def _merge_entry(page: TrackedPage, entry: Entry, now: datetime) -> bool:
    """Fills the page's gaps from a listing's entry. Returns whether the page changed."""
    if page.state == State.STORED and page.article_id is None:
        return False  # Deleted by hand: its headline and text must not return with a feed.
    before = (page.guid, page.listed, page.due_at)
    provided = {
        "certain": entry.certain,
        "title": clean_line(entry.title),
        "byline": clean_line(entry.byline),
        "published": entry.published and entry.published.isoformat(),
    }
    page.listed = {name: value for name, value in provided.items() if value} | page.listed
    if entry.text and (page.article_id is None or "text" in page.listed):
        page.listed["text"] = clean_text(entry.text)
    page.guid = page.guid or clean_key(entry.guid)

    # A general sitemap's dates often move without any edit.
    modified = as_moment(entry.modified) if entry.modified and entry.certain else None
    edited = modified and page.visited_at and page.visited_at < modified <= now
    misjudged = entry.certain and page.state == State.NOT_AN_ARTICLE
    if (edited and page.state in (State.STORED, State.FAILED)) or misjudged:
        page.due_at = min(page.due_at or now, now)
    return before != (page.guid, page.listed, page.due_at)


@contextmanager
def as_scrape_error(url: str) -> Iterator[None]:
    """Keeps a page that crashes a parser from ending the crawl. Local faults still do."""
    try:
        yield
    except (ScrapeError, StoppedError, UserError, db.Error, OSError, MemoryError):
        raise
    except Exception as error:
        logger.warning("Could not read %s", url.partition("?")[0], exc_info=True)
        raise ScrapeError(f"This could not be read ({type(error).__name__}).") from error
