"""Adds a source to an outlet, and reports the state of its scraping. No network access."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from scraping.urls import home_url, pasted_url, without_tracking
from topicsite.corpus.crawling.schedule import next_scrape
from topicsite.corpus.identity.outlets import outlet_of_site
from topicsite.corpus.models import Listing, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.support.errors import UserError

LONGEST_URL = 2000
_FAILURES_SHOWN = 100


@transaction.atomic
def add_source(url: str, name: str = "", site_url: str = "") -> Outlet:
    """Follow a home page, section, feed or sitemap, or track one article, from the next scrape."""
    url = checked_url(url)
    return add_listing(url, home_url(site_url or url), name).outlet


def checked_url(text: str) -> str:
    url = pasted_url(text)
    if url is None or len(url.encode(errors="replace")) > LONGEST_URL:
        raise UserError("Give a web address such as https://example.org, without a password in it.")
    return without_tracking(url)


def add_listing(url: str, site_url: str, name: str = "") -> Listing:
    known = Listing.objects.filter(url=url).select_related("outlet").first()
    outlet = known.outlet if known else outlet_of_site(site_url, name)
    ScrapePlan.objects.get_or_create(outlet=outlet)
    pasted = {"origin": Listing.Origin.PASTED, "found_on": None}
    return Listing.objects.update_or_create(outlet=outlet, url=url, defaults=pasted)[0]


@dataclass(frozen=True)
class ScrapeStatus:
    last_report: ScrapeReport | None
    last_success: datetime | None
    next_scrape: datetime | None
    listings: list[Listing]
    failures: list[TrackedPage]
    failure_count: int
    waiting: int
    platforms: list[tuple[str, int]]
    """Each comment platform that was seen, with the number of articles."""
    notes: list[tuple[str, int]]
    """What keeps comments from being read, with the number of articles."""


def scrape_status(outlet: Outlet) -> ScrapeStatus:
    reports = list(outlet.reports.whole())
    finished = [report for report in reports if report.is_finished]
    success = next((report for report in finished if not report.problem), None)
    failed = outlet.pages.exclude(problem="")
    return ScrapeStatus(
        last_report=finished[0] if finished else None,
        last_success=success.finished_at if success else None,
        next_scrape=_next_scrape(outlet, reports[0].finished_at if reports else None),
        listings=list(
            outlet.listings.exclude(origin=Listing.Origin.GUESSED, kind="").order_by("pk")
        ),
        failures=list(failed.defer("listed").order_by("-visited_at")[:_FAILURES_SHOWN]),
        failure_count=failed.count(),
        waiting=outlet.pages.filter(state=TrackedPage.State.WAITING).count(),
        platforms=_tally(outlet.pages.all(), "platforms", ", "),
        notes=_tally(outlet.pages.all(), "note", "\n"),
    )


def _next_scrape(outlet: Outlet, last: datetime | None) -> datetime | None:
    plan = ScrapePlan.objects.filter(outlet=outlet, interval_minutes__gt=0).first()
    return next_scrape(plan, last, timezone.now()) if plan else None


def _tally(pages: QuerySet[TrackedPage], field: str, separator: str) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for joined, count in pages.exclude(**{field: ""}).values_list(field).annotate(Count("pk")):
        counts.update(dict.fromkeys(joined.split(separator), count))
    return counts.most_common()
