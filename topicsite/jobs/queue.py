"""Ask for work, and call it off."""

import hashlib
import json
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from topicsite.jobs.broker import announce
from topicsite.jobs.models import Job
from topicsite.jobs.registry import KINDS

CLOCK_SKEW = timedelta(minutes=5)
"""A past event that is dated further ahead was recorded by a wrong clock."""


def enqueue(kind: str, **arguments: Any) -> Job:
    """Queue a job for the workers, or return the same job if it has been asked for already."""
    job = add_job(kind, arguments)
    transaction.on_commit(partial(announce, [job]))
    return job


def enqueue_unless_recent(kind: str, pause: timedelta, **arguments: Any) -> None:
    """For schedules: do nothing while such a job is active, or for `pause` after one has ended."""
    same = Job.objects.filter(kind=kind, lock=lock_of(kind, arguments))
    now = timezone.now()
    is_recent = Q(finished_at__range=(now - pause, now + CLOCK_SKEW))
    if not same.filter(Q(finished_at=None) | is_recent).exists():
        enqueue(kind, **arguments)


def add_job(kind: str, arguments: dict[str, Any], parent: Job | None = None) -> Job:
    """Like `enqueue`, but tell no worker."""
    definition = KINDS[kind]
    key = _request_key(kind, arguments)
    job = Job(
        kind=kind,
        arguments=arguments,
        title=definition.describe(arguments),
        queue=definition.queue,
        priority=parent.priority if parent else definition.priority,
        request_key=key,
        lock=lock_of(kind, arguments),
        parent=parent,
    )
    job.note("Queued.")
    try:
        with transaction.atomic():
            # Locked, so that it cannot start before the caller's changes are there for it to read.
            if existing := Job.objects.select_for_update().filter(request_key=key).first():
                return existing
            job.save()
    except IntegrityError:  # The same request came in at the same moment.
        return Job.objects.filter(kind=kind, lock=job.lock).latest("pk")
    return job


def lock_of(kind: str, arguments: dict[str, Any]) -> str:
    return KINDS[kind].lock.format(**arguments) or _request_key(kind, arguments)


def _request_key(kind: str, arguments: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([kind, arguments], sort_keys=True).encode()).hexdigest()


@transaction.atomic
def cancel(job: Job, reason: str = "Cancelled.") -> bool:
    """Stop a job and its parts; what they have stored stays. False if it had already ended."""
    active = Job.objects.select_for_update().active().filter(pk=job.pk).first()
    if active is not None:
        end(active, Job.State.CANCELLED, reason)
    return active is not None


def cancel_parts(job: Job) -> None:
    for part in job.parts.active().order_by("pk"):
        cancel(part, "Cancelled with the job that it is part of.")


def end(job: Job, state: Job.State, event: str) -> None:
    """Close a job whose row the caller has locked, and queue what follows it."""
    job.state, job.finished_at = state, timezone.now()
    job.request_key = job.lease_until = job.checkpoint = None
    job.note(event)
    cancel_parts(job)
    # Even a scrape that failed or was cancelled may have stored something.
    follow_up = KINDS[job.kind].follow_up
    if follow_up and job.attempts and job.parent_id is None:
        job.follow_up = enqueue(follow_up)
    job.save()
    if next_in_line := list(Job.objects.ready().filter(lock=job.lock)[:1]):
        transaction.on_commit(partial(announce, next_in_line))
