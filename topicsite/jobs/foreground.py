"""Run a job from the command line, under the same lease as a worker would."""

import time
from contextlib import suppress
from typing import Any

from django.db import Error as DatabaseError

from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job, cancel
from topicsite.jobs.runner import run_job
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress

POLL_SECONDS = 0.2


def run_here(kind: str, progress: Progress, **arguments: Any) -> Any:
    """Return the job's result. Waits for its turn, and watches if a worker takes it first."""
    job = add_job(kind, arguments)
    try:
        while job.is_active:
            leases.recover()
            if not run_job(job.pk, echo=progress):
                _show_waiting(job, progress)
                time.sleep(POLL_SECONDS)
            job.refresh_from_db()
    except BaseException:
        with suppress(DatabaseError):
            cancel(job, "Stopped with the command that started it.")
        raise
    if job.state != Job.State.DONE:
        raise UserError(job.error or "The job was cancelled.")
    return job.result


def _show_waiting(job: Job, progress: Progress) -> None:
    running = Job.objects.running().filter(lock=job.lock).first()
    if running is not None:
        progress(f"Waiting for a worker: {running.stage or running}", running.done, running.total)
