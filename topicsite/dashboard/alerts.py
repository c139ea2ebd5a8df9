"""The overview's alerts for staff: failed health checks, jobs and scrapes."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.corpus.models.scrapes import ScrapeReport
from topicsite.jobs.models import Job
from topicsite.jobs.views import problems
from topicsite.queries.sources import failed_scrapes

MAX_PER_KIND = 5


class Alert(NamedTuple):
    text: str
    action: str
    url: str
    dismiss_url: str = ""


def alerts() -> list[Alert]:
    jobs = reverse("admin:jobs_job_changelist")
    return [
        *(Alert(sentence, "See the jobs", jobs) for sentence in problems().values()),
        *(
            Alert(
                f"{job.title} failed. {job.error}",
                "See the jobs",
                jobs,
                reverse("overview:dismiss_job", args=[job.pk]),
            )
            for job in Job.objects.recent_failures()[:MAX_PER_KIND]
        ),
        *(
            Alert(
                f"{report.outlet} could not be scraped. {report.problem}",
                "See the outlet",
                reverse("sources:outlet", args=[report.outlet_id]),
                reverse("overview:dismiss_outlet", args=[report.outlet_id]),
            )
            for report in failed_scrapes()[:MAX_PER_KIND]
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
