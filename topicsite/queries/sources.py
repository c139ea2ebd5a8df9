"""The state of outlets, scrapes and uploads."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from scraping.urls import home_url, outlet_name
from topicsite.corpus.models import Article, Outlet, ScrapePlan, ScrapeReport, Upload
from topicsite.corpus.tasks import scrapes_under_way
from topicsite.jobs.models import Job
from topicsite.jobs.registry import INTAKE

_FAILURES_SHOWN_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class OutletRow:
    outlet: Outlet
    report: ScrapeReport | None
    articles: int = 0
    comments: int = 0


def outlets_failing_first() -> QuerySet[Outlet]:
    """Those whose last scrape failed come first, and those that came from files last."""
    latest = ScrapeReport.objects.whole().filter(outlet=OuterRef("pk"))[:1]
    outlets = Outlet.objects.annotate(
        is_followed=Exists(ScrapePlan.objects.filter(outlet=OuterRef("pk"))),
        report_id=Subquery(latest.values("pk")),
    )
    failed = ScrapeReport.objects.filter(pk=OuterRef("report_id")).exclude(problem="")
    return outlets.annotate(is_failing=Exists(failed)).order_by(
        "-is_failing", "-is_followed", "name"
    )


def outlet_rows(outlets: list[Outlet]) -> list[OutletRow]:
    """`outlets` come from `outlets_failing_first`."""
    by_outlet = Article.objects.filter(outlet__in=outlets).values_list("outlet")
    sizes = {pk: size for pk, *size in by_outlet.annotate(Count("pk"), Sum("comment_count"))}
    report_ids = [outlet.report_id for outlet in outlets]  # type: ignore[attr-defined]
    reports = {
        report.outlet_id: report for report in ScrapeReport.objects.filter(pk__in=report_ids)
    }
    return [
        OutletRow(outlet, reports.get(outlet.pk), *sizes.get(outlet.pk, [])) for outlet in outlets
    ]


def outlet_totals(outlet: Outlet) -> dict[str, object]:
    totals = outlet.articles.aggregate(
        articles=Count("pk"), comments=Sum("comment_count"), newest=Max("day")
    )
    return totals | outlet.articles.filter(text="").aggregate(
        without_text=Count("pk", filter=~Q(url="")), absent=Count("pk", filter=Q(url=""))
    )


def address_to_follow(outlet: Outlet) -> str:
    """For an outlet from a file: its site's home page, if scraping it would add to this outlet."""
    url = outlet.url or outlet.articles.exclude(url="").values_list("url", flat=True).first()
    return home_url(url) if url and (outlet.url or outlet_name(url) == outlet.name) else ""


def current_jobs() -> list[Job]:
    """Active jobs, and the last added address if it just failed: no outlet shows that failure."""
    lately = timezone.now() - _FAILURES_SHOWN_FOR
    last_address = Subquery(Job.objects.filter(kind="scrape_url").values("pk")[:1])
    failed = Q(pk=last_address, state=Job.State.FAILED, finished_at__gt=lately)
    active = (Q(queue=INTAKE) | Q(kind__in=["analyze", "reanalyze"])) & Q(
        state__in=Job.ACTIVE_STATES
    )
    return list(Job.objects.top_level().filter(failed | active)[:8])


def running_scrape(outlet: Outlet) -> Job | None:
    own = Job.objects.active().filter(queue=INTAKE, arguments__outlet_id=outlet.pk)
    return own.first() or scrapes_under_way().get(outlet.pk)


def recent_uploads() -> list[Upload]:
    return list(Upload.objects.defer("report", "options")[:8])


def import_job(upload: Upload) -> Job | None:
    return Job.objects.filter(kind="import", arguments__upload_id=upload.pk).first()


def failed_scrapes() -> QuerySet[ScrapeReport]:
    """Each outlet's latest scrape, if it failed and has not been dismissed."""
    latest = ScrapeReport.objects.concluded().filter(outlet=OuterRef("pk")).values("pk")[:1]
    latest_ids = Outlet.objects.annotate(report=Subquery(latest)).values("report")
    failed = ScrapeReport.objects.filter(pk__in=latest_ids, is_dismissed=False).exclude(problem="")
    return failed.select_related("outlet").order_by("outlet__name")
