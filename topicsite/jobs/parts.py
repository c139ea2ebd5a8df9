"""Spread a job over all workers."""

import time
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from topicsite.jobs import leases
from topicsite.jobs.attempt import Attempt, Position
from topicsite.jobs.broker import announce
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job
from topicsite.jobs.runner import run_job

POLL_SECONDS = 0.1


def spread(attempt: Attempt, stage: str, kind: str, parts: Iterable[dict[str, Any]]) -> list[Job]:
    """Queue a job of `kind` for each set of arguments, and return them once all have ended.

    The caller works on them too, so this finishes even if no other worker is free.
    """
    with transaction.atomic():
        attempt.guard()
        jobs = [add_job(kind, arguments, parent=attempt.job) for arguments in parts]
    announce(jobs)
    # Not `attempt.job.parts`: an outlet that was being scraped already is waited for as well.
    own = Job.objects.filter(pk__in=[job.pk for job in jobs]).order_by("pk")
    echo = None if attempt.echo is None else _stay_quiet

    def position() -> Position:
        return stage, len(jobs) - own.active().count(), len(jobs)

    attempt.measure = position
    while own.active().exists():
        attempt.progress(*position())
        if part := own.ready().first():
            run_job(part.pk, echo)
        else:
            leases.recover()
            time.sleep(POLL_SECONDS)
    attempt.progress(*position())
    attempt.measure = None
    return list(own)


def _stay_quiet(stage: str, done: int, total: int) -> None:
    """The terminal shows how many parts are done, not the progress within each."""
