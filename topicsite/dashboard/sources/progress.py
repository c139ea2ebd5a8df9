"""Follows a scrape or an import, and the analysis after it, and then leads to what they brought."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.models import Article, ScrapePlan, ScrapeReport, Upload
from topicsite.corpus.models.scrapes import total_of
from topicsite.dashboard.sources.forms import AddressForm
from topicsite.jobs.models import Job, Worker
from topicsite.jobs.queue import cancel


@staff_required
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    current = job.current
    is_poll = "HX-Request" in request.headers
    if is_poll and not (current.is_active or current.is_stopping):
        return HttpResponse(headers={"HX-Refresh": "true"})
    reports = list(ScrapeReport.objects.filter(job_id=job.pk))
    if current.state == Job.State.DONE:
        if any(report.failed or report.problem for report in reports):
            messages.warning(request, f"Not everything could be read. {capfirst(job.result)}.")
        elif not job.is_incomplete:
            messages.success(request, f"Done. {capfirst(job.result)}.")
        if current.is_incomplete:
            messages.warning(request, f"The analysis is partly done. {capfirst(current.result)}.")
        return redirect(_results(job))
    workers = Worker.objects.alive().filter(queue=current.queue)
    context = {
        "job": job,
        "current": current,
        "arrived": total_of(reports) if reports else None,
        "is_scheduled": ScrapePlan.objects.filter(
            outlet__reports__job_id=job.pk, interval_minutes__gt=0
        ).exists(),
        "no_worker": current.state == Job.State.QUEUED and not workers.exists(),
        "back": _origin(job),
        "address_form": AddressForm(initial=job.arguments) if job.kind == "scrape_url" else None,
    }
    return render(request, "sources/steps.html" if is_poll else "sources/progress.html", context)


@require_POST
@staff_required
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    cancel(get_object_or_404(Job, pk=pk).current)
    return redirect("sources:progress", pk)


def _origin(job: Job) -> str:
    """The page on which to see more, or to try again."""
    if Upload.objects.filter(pk=job.arguments.get("upload_id")).exists():
        return reverse("sources:upload", args=[job.arguments["upload_id"]])
    if "outlet_id" in job.arguments:
        return reverse("sources:outlet", args=[job.arguments["outlet_id"]])
    return reverse("sources:index")


def _results(job: Job) -> str:
    """The overview, unless there is something to look into first."""
    has_results = Article.objects.exclude(text="").exists()
    upload = Upload.objects.filter(pk=job.arguments.get("upload_id")).first()
    report = ImportReport.from_dict(upload.report) if upload and upload.report else ImportReport()
    has_gaps = report.rejected_count or report.without_text or report.absent
    is_addition = job.kind in ("scrape_url", "import", "analyze")
    return (
        reverse("overview:index") if is_addition and has_results and not has_gaps else _origin(job)
    )
