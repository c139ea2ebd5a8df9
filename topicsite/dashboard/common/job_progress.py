"""The fragment that shows a job's progress and asks for itself until the work is over."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from topicsite.access.decorators import staff_required
from topicsite.jobs.models import Job


@staff_required
def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    # A scrape or import is not over for its reader until the analysis after it is.
    while job.state == Job.State.DONE and job.follow_up is not None:
        job = job.follow_up
    response = render(request, "partials/job.html", {"job": job})
    if job.state == Job.State.DONE:
        response["HX-Refresh"] = "true"
    return response
