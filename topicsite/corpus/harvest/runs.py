"""One run over one or more outlets, which share a fetcher and a count of progress."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime
from typing import Self

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from scraping.errors import HostUnavailableError, ScrapeError
from scraping.fetching.fetcher import Fetcher, Limits
from topicsite.corpus.harvest.failures import as_scrape_error
from topicsite.corpus.harvest.listings import read_listings
from topicsite.corpus.harvest.outcomes import store_outcome
from topicsite.corpus.harvest.pacing import DatabasePacer
from topicsite.corpus.harvest.tracking import pages_to_visit
from topicsite.corpus.harvest.visits import Visit, visit
from topicsite.corpus.models import Listing, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.progress import Progress

LIMITS = Limits()
_OUTLETS_AT_ONCE = 8
_OUTAGES_BEFORE_LEAVING = 5
_REPORTS_KEPT = 20


class Run:
    def __init__(self, progress: Progress) -> None:
        self.started: datetime = timezone.now()
        self.fetcher = Fetcher(
            allow=settings.FETCH_ALLOW,
            unthrottled=settings.FETCH_UNTHROTTLED,
            pacer=DatabasePacer(),
            limits=LIMITS,
            before_request=self._advance,
        )
        self._progress = progress
        self._done = self._total = 0
        self._counting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.fetcher.close()

    def side_by_side(
        self, outlets: Sequence[Outlet], work: Callable[[Outlet], ScrapeReport]
    ) -> list[ScrapeReport]:
        """Each outlet's turn is mostly waiting for its host, so threads overlap them."""
        if len(outlets) < 2:
            return [_unless_deleted(outlet, work) for outlet in outlets]

        def on_own_connection(outlet: Outlet) -> ScrapeReport:
            try:
                return _unless_deleted(outlet, work)
            finally:
                connection.close()

        with ThreadPoolExecutor(_OUTLETS_AT_ONCE) as pool:
            futures = [pool.submit(on_own_connection, outlet) for outlet in outlets]
            try:
                for future in as_completed(futures):
                    future.result()
            finally:
                self.fetcher.stop()  # after a cancellation, the other threads end too
        return [future.result() for future in futures]

    def scrape(self, outlet: Outlet, *, scheduled: bool = False) -> ScrapeReport:
        back_to = plan_of(outlet).backfill_to
        read_listings(outlet, self.fetcher, back_to, self.started, scheduled=scheduled)
        report = self._visit_pages(outlet, pages_to_visit(outlet, back_to, scheduled=scheduled))
        report.known = max(0, outlet.articles.count() - report.new - report.changed)
        report.problem = report.problem or _why_nothing_came(outlet)
        _keep(report)
        return report

    def scrape_pages(self, outlet: Outlet, page_ids: Sequence[int]) -> ScrapeReport:
        """Only these pages. The report is not kept: the outlet's own scrape is still to come."""
        report = self._visit_pages(outlet, page_ids)
        report.known = max(0, len(page_ids) - report.new - report.changed - report.failed)
        if report.failed == len(page_ids):
            report.problem = outlet.pages.get(pk=page_ids[0]).problem
        return report

    def _visit_pages(self, outlet: Outlet, page_ids: Sequence[int]) -> ScrapeReport:
        report, plan, outages = ScrapeReport(outlet=outlet), plan_of(outlet), 0
        self._advance(total=len(page_ids))
        for position, page_id in enumerate(page_ids, start=1):
            outcome = self._visit(page_id, plan, report)
            self._advance(done=1)
            outages = outages + 1 if isinstance(outcome, HostUnavailableError) else 0
            if outages == _OUTAGES_BEFORE_LEAVING:
                report.problem = str(outcome)
                self._advance(done=len(page_ids) - position)
                break
        return report

    def _visit(
        self, page_id: int, plan: ScrapePlan, report: ScrapeReport
    ) -> Visit | ScrapeError | None:
        started = timezone.now()
        page = TrackedPage.objects.select_related("article").filter(pk=page_id).first()
        if page is None or page.state == TrackedPage.State.VARIANT:
            return None
        outcome: Visit | ScrapeError
        try:
            with as_scrape_error(page.url):
                outcome = visit(page, plan, self.fetcher)
                store_outcome(page_id, outcome, started, report)
        except ScrapeError as error:
            outcome = error
            store_outcome(page_id, error, started, report)
        return outcome

    def _advance(self, *, done: int = 0, total: int = 0) -> None:
        with self._counting:
            self._done += done
            self._total += total
            stage = "Reading articles and comments" if self._total else "Looking for articles"
            self._progress(stage, self._done, self._total)


def plan_of(outlet: Outlet) -> ScrapePlan:
    return ScrapePlan.objects.filter(outlet=outlet).first() or ScrapePlan()


def _unless_deleted(outlet: Outlet, work: Callable[[Outlet], ScrapeReport]) -> ScrapeReport:
    """An outlet that is deleted during its scrape ends it, with nothing to report."""
    row = Outlet.objects.filter(pk=outlet.pk)
    try:
        report = work(outlet)
    except (IntegrityError, ObjectDoesNotExist):
        if row.exists():
            raise
        return ScrapeReport(outlet=outlet)
    return report if row.exists() else ScrapeReport(outlet=outlet)


def _why_nothing_came(outlet: Outlet) -> str:
    """A scrape has failed if no listing could be read, or if the outlet still has no article."""
    listings = list(outlet.listings.order_by("pk"))
    if listings and not any(listing.kind and not listing.problem for listing in listings):
        return listings[0].problem
    if outlet.articles.exists():
        return ""
    if failed := outlet.pages.exclude(problem="").order_by("pk").first():
        return failed.problem
    named = (listing for listing in listings if listing.origin != Listing.Origin.GUESSED)
    return next(
        (listing.problem for listing in named if listing.problem),
        "No article was found; try the address of the site's feed or sitemap.",
    )


@transaction.atomic
def _keep(report: ScrapeReport) -> None:
    Outlet.objects.select_for_update(no_key=True).get(pk=report.outlet_id)  # raises if deleted
    report.finished_at = timezone.now()
    report.save()
    reports = report.outlet.reports.values_list("pk", flat=True)
    kept = [*reports[:_REPORTS_KEPT], *reports.filter(problem="")[:1]]
    report.outlet.reports.exclude(pk__in=kept).delete()
