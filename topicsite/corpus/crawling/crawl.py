"""One crawl of one or more outlets, which share a fetcher and a count of progress."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import date, datetime
from functools import partial
from typing import Self

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from scraping.discovery.entries import Kind, Window
from scraping.discovery.listings import read_listing
from scraping.errors import HostUnavailableError, ScrapeError
from scraping.fetching.fetcher import Fetcher, Limits
from topicsite.corpus.cleaning import stored_url_key
from topicsite.corpus.crawling.frontier import (
    as_scrape_error,
    pages_to_visit,
    read_listings,
    store_listing,
)
from topicsite.corpus.crawling.schedule import DatabaseRateLimiter, reset_future_dates
from topicsite.corpus.crawling.sources import add_listing, checked_url
from topicsite.corpus.crawling.visits import Visit, store_outcome, visit
from topicsite.corpus.models import Listing, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress

LIMITS = Limits()
_THREADS = 8
_MAX_OUTAGES_IN_A_ROW = 5
_REPORTS_KEPT = 20
_FAILURES_IN_A_ROW = 3


class Crawl:
    """With a `job_id`, it resumes the reports that the job's earlier attempts began."""

    def __init__(self, progress: Progress, job_id: int | None = None) -> None:
        self.started: datetime = timezone.now()
        self.fetcher = Fetcher(
            allow=settings.FETCH_ALLOW,
            unthrottled=settings.FETCH_UNTHROTTLED,
            rate_limiter=DatabaseRateLimiter(),
            limits=LIMITS,
            before_request=self._advance,
        )
        self._progress, self._job_id = progress, job_id
        self._reports: dict[tuple[int, bool], ScrapeReport] = {}
        self._done = self._total = 0
        self._progress_lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.fetcher.close()

    def open_reports(self, outlets: Iterable[Outlet], *, whole: bool = True) -> None:
        """Opens all reports up front, or the schedule would queue the outlets that still wait."""
        for outlet in outlets:
            _unless_deleted(outlet, partial(self.open_report, whole=whole))

    def open_report(self, outlet: Outlet, *, whole: bool = True) -> ScrapeReport:
        """Opens the outlet's report, which tells the schedule that a scrape is under way."""
        if (outlet.pk, whole) not in self._reports:
            self._advance()  # Raises if the job was stopped.
            reset_future_dates(outlet, timezone.now())
            own = {"job_id": self._job_id, "is_whole": whole}
            begun = outlet.reports.filter(**own).first() if self._job_id else None
            self._reports[outlet.pk, whole] = begun or outlet.reports.create(
                **own, is_finished=False, started_at=self.started
            )
        return self._reports[outlet.pk, whole]

    def in_parallel(
        self, outlets: Sequence[Outlet], work: Callable[[Outlet], ScrapeReport]
    ) -> list[ScrapeReport]:
        """Scraping is mostly waiting for a host, so threads overlap the outlets."""
        if len(outlets) < 2:
            return [_unless_deleted(outlet, work) for outlet in outlets]

        def on_own_connection(outlet: Outlet) -> ScrapeReport:
            try:
                return _unless_deleted(outlet, work)
            finally:
                connection.close()

        with ThreadPoolExecutor(_THREADS) as pool:
            futures = [pool.submit(on_own_connection, outlet) for outlet in outlets]
            try:
                for future in as_completed(futures):
                    future.result()
            finally:
                self.fetcher.stop()  # after a cancellation, the other threads end too
        return [future.result() for future in futures]

    def scrape(self, outlet: Outlet, *, scheduled: bool = False) -> ScrapeReport:
        report = self.open_report(outlet)
        if report.is_finished:
            return report
        back_to = _plan_of(outlet).backfill_to
        read_listings(outlet, self.fetcher, back_to, report.started_at, scheduled=scheduled)
        self._visit_pages(report, pages_to_visit(outlet, back_to, scheduled=scheduled))
        report.problem = report.problem or _failure_reason(report)
        report.known = max(0, outlet.articles.count() - report.new - report.changed)
        return _finish(report)

    def scrape_pages(self, outlet: Outlet, page_ids: Sequence[int]) -> ScrapeReport:
        """Visits only these pages. The outlet's next scheduled scrape stays as it is."""
        report = self._reports.get((outlet.pk, True)) or self.open_report(outlet, whole=False)
        if report.is_finished:
            return report
        self._visit_pages(report, page_ids)
        if report.failed and not (report.problem or report.new or report.changed):
            visited = outlet.pages.filter(visited_at__gte=report.started_at)
            report.problem = _shared_problem(visited.values_list("problem", flat=True))
        return _finish(report)

    def _visit_pages(self, report: ScrapeReport, page_ids: Sequence[int]) -> None:
        plan, outages = _plan_of(report.outlet), 0
        if report.started_at < self.started:  # Pages visited before the restart are counted.
            visited = report.outlet.pages.filter(visited_at__gte=report.started_at)
            counted = set(visited.values_list("pk", flat=True))
            page_ids = [pk for pk in page_ids if pk not in counted]
            self._advance(done=len(counted), total=len(counted))
        self._advance(total=len(page_ids))
        for position, page_id in enumerate(page_ids, start=1):
            outcome = self._visit(page_id, plan, report)
            self._advance(done=1)
            outages = outages + 1 if isinstance(outcome, HostUnavailableError) else 0
            if outages == _MAX_OUTAGES_IN_A_ROW:
                report.problem = str(outcome)
                self._advance(done=len(page_ids) - position)
                break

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
                self._advance()  # Raises if the job was stopped during the fetch.
                store_outcome(page_id, outcome, started, report)
        except ScrapeError as error:
            outcome = error
            store_outcome(page_id, error, started, report)
        return outcome

    def _advance(self, *, done: int = 0, total: int = 0) -> None:
        with self._progress_lock:
            self._done += done
            self._total += total
            stage = "Reading articles and comments" if self._total else "Looking for articles"
            self._progress(stage, self._done, self._total)


def _plan_of(outlet: Outlet) -> ScrapePlan:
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


def _failure_reason(report: ScrapeReport) -> str:
    """A scrape has failed if no listing or no article can be read, or there is still no article."""
    outlet = report.outlet
    listings = list(outlet.listings.order_by("pk"))
    if listings and not any(listing.kind and not listing.problem for listing in listings):
        return listings[0].problem
    if outlet.articles.exists():
        return (
            "" if report.new or report.changed or report.known else _article_failure_reason(report)
        )
    if failed := outlet.pages.exclude(problem="").order_by("pk").first():
        return failed.problem
    named = (listing for listing in listings if listing.origin != Listing.Origin.GUESSED)
    return next(
        (listing.problem for listing in named if listing.problem),
        "No article was found; try the address of the site's feed or sitemap.",
    )


def _article_failure_reason(report: ScrapeReport) -> str:
    """Goes by the latest visits, since a scheduled scrape may have had one page due, or none."""
    earlier = report.outlet.reports.concluded().first()
    if not (report.failed or (earlier and earlier.problem)):
        return ""
    visited = report.outlet.pages.filter(
        state__in=[TrackedPage.State.STORED, TrackedPage.State.FAILED], visited_at__isnull=False
    )
    problems = visited.order_by("-visited_at").values_list("problem", flat=True)
    problem = _shared_problem(problems[: max(report.failed, _FAILURES_IN_A_ROW)])
    return problem and f"No article could be read. {problem}"


def _shared_problem(problems: Iterable[str]) -> str:
    """The commonest problem, if every page has one."""
    counts = Counter(problems)
    return "" if "" in counts else max(counts, key=counts.__getitem__, default="")


@transaction.atomic
def _finish(report: ScrapeReport) -> ScrapeReport:
    Outlet.objects.select_for_update(no_key=True).get(pk=report.outlet_id)  # raises if deleted
    alike = report.outlet.reports.filter(is_whole=report.is_whole)
    finished = alike.filter(is_finished=True)
    earlier = finished.first()
    report.is_dismissed = bool(report.problem and earlier and earlier.is_dismissed)
    report.is_finished, report.finished_at = True, timezone.now()
    report.save()
    kept = [*alike[:_REPORTS_KEPT], *finished.filter(problem="")[:1]]
    alike.exclude(pk__in=[each.pk for each in kept]).delete()
    return report


def add_url(text: str, crawl: Crawl, backfill_to: date | None) -> tuple[Outlet, TrackedPage | None]:
    """Fetches a user's URL to learn its kind. Gives its outlet and, for an article, its page."""
    url, started, result = checked_url(text), timezone.now(), None
    if not Listing.objects.filter(url=url).exclude(kind="").exists():
        try:
            with as_scrape_error(url):
                result = read_listing(url, crawl.fetcher, Window(backfill_to))
        except ScrapeError as error:
            raise UserError(f"{url.partition('?')[0]}: {error}") from None
    with transaction.atomic():
        listing = add_listing(url, result.site_url if result else url)
        if backfill_to:
            ScrapePlan.objects.filter(outlet=listing.outlet).update(backfill_to=backfill_to)
        is_article = result is not None and result.kind is Kind.ARTICLE
        if not (is_article and listing.outlet.listings.exclude(pk=listing.pk).exists()):
            crawl.open_report(listing.outlet)  # At once, or the schedule finds it due.
    if result is None:
        return listing.outlet, None
    store_listing(listing, result, backfill_to, started)
    if not is_article:
        return listing.outlet, None
    page = listing.outlet.pages.get(key=stored_url_key(url))
    if page.article_id is None or page.state == TrackedPage.State.VARIANT:
        page.state = TrackedPage.State.WAITING  # fetched on request, even if once deleted
        page.save(update_fields=["state"])
    return listing.outlet, page


def drop_if_unreadable(report: ScrapeReport) -> ScrapeReport | UserError:
    """Deletes a new outlet that gave no article, unless its listings are sound and only empty."""
    outlet = report.outlet
    is_empty = not report.failed and outlet.listings.filter(problem="").exclude(kind="").exists()
    if (
        not report.problem
        or is_empty
        or outlet.articles.exists()
        or outlet.reports.exclude(pk=report.pk).exists()
    ):
        return report
    outlet.delete()
    return UserError(f"{outlet}: {report.problem}")
