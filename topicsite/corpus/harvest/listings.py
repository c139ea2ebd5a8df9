"""Reading an outlet's listings into the queue of tracked pages."""

from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from scraping.discovery.entries import Found, Kind, Window
from scraping.discovery.listings import read_listing
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.reply import Validators
from topicsite.corpus.harvest.failures import as_scrape_error
from topicsite.corpus.harvest.sources import LONGEST_URL
from topicsite.corpus.harvest.tracking import track
from topicsite.corpus.models import Listing, Outlet
from topicsite.support.bulk import batched

Origin = Listing.Origin

# Listings lag and clocks differ, so each reading goes back past the one before.
_OVERLAP = timedelta(days=2)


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
        _read(listing, fetcher, back_to)


def store_found(listing: Listing, found: Found, back_to: date | None, started: datetime) -> None:
    """The marks that spare the next reading are saved last, and only after a whole one."""
    for entries in batched(found.entries):
        with transaction.atomic():
            track(listing.outlet, entries)
    with transaction.atomic():
        row = Listing.objects.filter(pk=listing.pk)
        if found.kind is Kind.ARTICLE:
            row.delete()
        elif row.update(kind=found.kind, problem=found.problem, etag="", last_modified=""):
            _store_further(listing, found)
        if not (found.problem and found.problem_may_pass):
            row.update(
                etag=found.validators.etag,
                last_modified=found.validators.last_modified,
                read_at=started,
                read_back_to=back_to,
            )


def _read(listing: Listing, fetcher: Fetcher, back_to: date | None) -> None:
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
            found = read_listing(
                listing.url, fetcher, window, validators=validators, expected=expected
            )
    except ScrapeError as error:
        # A guess is given up when the site denies it, not when it meets an outage.
        if not (error.temporary and listing.origin == Origin.GUESSED and not listing.kind):
            row.update(problem=str(error))
        return
    if found is None:
        row.update(problem="", read_at=started)
    else:
        store_found(listing, found, back_to, started)


def _store_further(listing: Listing, found: Found) -> None:
    origins = dict.fromkeys(found.advertised, Origin.ADVERTISED)
    origins |= {url: Origin.GUESSED for url in found.guessed if url not in origins}
    further = [
        Listing(outlet=listing.outlet, url=url, origin=origin, found_on=listing)
        for url, origin in origins.items()
        if url.isprintable() and len(url.encode()) <= LONGEST_URL
    ]
    # A page that suddenly lists nothing is more likely a maintenance notice than a redesign.
    if (found.entries or found.advertised) and not found.problem:
        listing.found.exclude(url__in=origins).delete()
    Listing.objects.bulk_create(further, ignore_conflicts=True)
