"""A job's progress, and the health check for monitors and the overview."""

import shutil
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from topicsite.access.decorators import staff_required
from topicsite.jobs.models import WORKER_SILENCE, Job, Worker
from topicsite.jobs.registry import THREADS
from topicsite.support.outages import DATABASE_AWAY, explain_outage
from topicsite.support.snapshot import without_snapshot

OK = "ok"
LOW_DISK_BYTES = 100 * 2**20


@staff_required
def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    """The fragment that polls for itself, and reloads its page once the work is done."""
    job = get_object_or_404(Job, pk=pk).current
    response = render(request, "partials/job.html", {"job": job})
    if job.state == Job.State.DONE:
        response["HX-Refresh"] = "true"
    return response


def problems() -> dict[str, str]:
    """A sentence for each check that fails."""
    return {name: verdict for name, verdict in _checks().items() if verdict != OK}


@without_snapshot  # It has to answer when there is no database.
@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Open to anyone, so it says nothing private."""
    checks = _checks()
    is_healthy = set(checks.values()) == {OK}
    status = HTTPStatus.OK if is_healthy else HTTPStatus.SERVICE_UNAVAILABLE
    response = JsonResponse({"status": OK if is_healthy else "failing", **checks}, status=status)
    response._has_been_logged = True  # type: ignore[attr-defined]  # Monitors ask all day long.
    return response


def _checks() -> dict[str, str]:
    is_disk_low = shutil.disk_usage(settings.DATA_DIR).free < LOW_DISK_BYTES
    checks = {"disk": "The data folder's disk is nearly full." if is_disk_low else OK}
    try:
        workers = list(Worker.objects.alive())
        is_stalled = Job.objects.stalled().exists()
    except DatabaseError as error:
        return checks | {"database": explain_outage(error) or DATABASE_AWAY}

    idle = THREADS.keys() - {worker.queue for worker in workers}
    which = "" if idle == THREADS.keys() else f" for {' or '.join(sorted(idle))} jobs"
    lately = timezone.now() - WORKER_SILENCE
    is_scheduled = any(worker.scheduled_at and worker.scheduled_at > lately for worker in workers)
    return checks | {
        "database": OK,
        "worker": f"No worker is running{which}." if idle else OK,
        "schedule": OK if is_scheduled else "The schedule is not running.",
        "jobs": "A job has made no progress for an hour." if is_stalled else OK,
    }
