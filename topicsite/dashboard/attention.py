"""What needs the admin."""

from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.corpus.models import Outlet
from topicsite.corpus.models.scrapes import ScrapeReport
from topicsite.jobs.health import problems
from topicsite.jobs.models import Job

MOST_OF_A_KIND = 5


class Concern(NamedTuple):
    text: str
    action: str
    url: str
    dismiss_url: str = ""


def concerns() -> list[Concern]:
    jobs = reverse("admin:jobs_job_changelist")
    return [
        *(Concern(sentence, "See the jobs", jobs) for sentence in problems().values()),
        *(
            Concern(
                f"{job.title} failed. {job.error}",
                "See the jobs",
                jobs,
                reverse("overview:dismiss_job", args=[job.pk]),
            )
            for job in Job.objects.recent_failures()[:MOST_OF_A_KIND]
        ),
        *(
            Concern(
                f"{report.outlet} could not be scraped. {report.problem}",
                "See the outlet",
                reverse("sources:outlet", args=[report.outlet_id]),
                reverse("overview:dismiss_outlet", args=[report.outlet_id]),
            )
            for report in _failed_scrapes()[:MOST_OF_A_KIND]
        ),
    ]


@require_POST
@staff_required
def dismiss_job(request: HttpRequest, pk: int) -> HttpResponse:
    Job.objects.filter(pk=pk, state=Job.State.FAILED).update(is_dismissed=True)
    return redirect("overview:index")


@require_POST
@staff_required
def dismiss_outlet(request: HttpRequest, pk: int) -> HttpResponse:
    """It stays dismissed until a scrape succeeds."""
    ScrapeReport.objects.filter(outlet=pk).exclude(problem="").update(is_dismissed=True)
    return redirect("overview:index")


def _failed_scrapes() -> QuerySet[ScrapeReport]:
    latest = ScrapeReport.objects.concluded().filter(outlet=OuterRef("pk")).values("pk")[:1]
    latest_ids = Outlet.objects.annotate(report=Subquery(latest)).values("report")
    failed = ScrapeReport.objects.filter(pk__in=latest_ids, is_dismissed=False).exclude(problem="")
    return failed.select_related("outlet").order_by("outlet__name")
