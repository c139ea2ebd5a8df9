"""Whether all is well, for monitors and for the overview page. Says nothing private."""

import shutil
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from topicsite.jobs.models import WORKER_SILENCE, Job, Worker
from topicsite.jobs.registry import THREADS
from topicsite.support.outages import DATABASE_AWAY, explain_outage
from topicsite.support.snapshot import without_snapshot

OK = "ok"
LOW_DISK_BYTES = 100 * 2**20


def problems() -> dict[str, str]:
    """A sentence for each check that fails."""
    return {name: verdict for name, verdict in _checks().items() if verdict != OK}


@without_snapshot  # It has to answer when there is no database.
@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    checks = _checks()
    is_well = set(checks.values()) == {OK}
    status = HTTPStatus.OK if is_well else HTTPStatus.SERVICE_UNAVAILABLE
    response = JsonResponse({"status": OK if is_well else "failing", **checks}, status=status)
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

    unstaffed = " and ".join(sorted(THREADS.keys() - {worker.queue for worker in workers}))
    lately = timezone.now() - WORKER_SILENCE
    is_scheduled = any(worker.scheduled_at and worker.scheduled_at > lately for worker in workers)
    return checks | {
        "database": OK,
        "worker": f"No worker is running for {unstaffed} jobs." if unstaffed else OK,
        "schedule": OK if is_scheduled else "The schedule is not running.",
        "jobs": "A job has made no progress for an hour." if is_stalled else OK,
    }
