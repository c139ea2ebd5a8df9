"""Who may run a job: taking a lease, keeping it, and taking it back from a dead worker.

Each process holds a lock on a file of its own. The system frees the lock however the process ends,
so a death on this machine is known at once, without waiting for the lease to run out.
"""

import os
import socket
import threading
import uuid
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from filelock import BaseFileLock, FileLock, Timeout

from topicsite.jobs.broker import announce
from topicsite.jobs.models import LONGEST_DELAY, Job, JobQuerySet, Worker
from topicsite.jobs.queue import cancel_parts, end
from topicsite.jobs.registry import KINDS

LEASE = timedelta(minutes=2)
MAX_DEATHS = 3
ID_VARIABLE = "_TOPICSITE_PROCESS_ID"
"""Lets a supervisor choose its worker's id, so that it knows which jobs the worker holds."""

_first_use = threading.Lock()


def claim(job_id: int) -> Job | None:
    """Start the next attempt at a job, unless it is taken, over, or has to wait."""
    ready = Job.objects.ready().filter(pk=job_id)
    if not ready.exists():  # Spares SQLite's write lock when the message is stale.
        return None
    try:
        with transaction.atomic():
            job = ready.select_for_update().first()
            if job is not None:
                _start(job)
    except IntegrityError:  # Another job took the lock just now.
        return None
    return job


def renew(job: Job, **changes: Any) -> bool:
    """Extend this attempt's lease, or return False if it has been lost."""
    return bool(held(job).update(lease_until=timezone.now() + LEASE, **changes))


def held(job: Job) -> JobQuerySet:
    """The job's row, if the attempt that `job` was claimed for still holds it."""
    return Job.objects.running().filter(pk=job.pk, attempts=job.attempts)


@transaction.atomic
def succeed(job: Job, result: Any) -> None:
    if current := held(job).select_for_update().first():
        current.result, current.error = result, ""
        current.stage, current.done, current.total = "", 0, 0
        current.is_incomplete = job.is_incomplete
        end(current, Job.State.DONE, "Partly done." if job.is_incomplete else "Done.")


@transaction.atomic
def fail(job: Job, error: str) -> None:
    if current := held(job).select_for_update().first():
        current.error = error
        earlier = Job.objects.concluded().filter(kind=job.kind, lock=job.lock).first()
        if earlier and earlier.is_dismissed and earlier.error == error:
            current.is_dismissed = True  # The same failure again is no news.
        end(current, Job.State.FAILED, error)


@transaction.atomic
def postpone(job: Job, reason: str) -> None:
    """Try again later, for as long as it takes: an outage is not the job's fault."""
    if current := held(job).select_for_update().first():
        delay = min(2**current.attempts, LONGEST_DELAY.seconds)
        current.not_before = timezone.now() + timedelta(seconds=delay)
        current.error = reason
        _requeue(current, f"{reason} Trying again in {delay} seconds.")
        transaction.on_commit(partial(announce, [current], delay))


def release(job: Job) -> None:
    """Record that this attempt's thread is free again, if the job was cancelled under it."""
    cancelled = Job.objects.awaiting_release().filter(pk=job.pk, attempts=job.attempts)
    if cancelled.exists():  # Spares SQLite's write lock.
        cancelled.update(holder="")


def hand_back() -> None:
    """Give up this process's jobs before it stops, so that another can start on them at once."""
    holder = process_id()
    with transaction.atomic():
        Worker.objects.filter(process=holder).delete()
        own = Job.objects.running().filter(holder=holder).select_for_update()
        while job := own.order_by("pk").first():
            _requeue(job, "Its worker was stopped. Waiting for another.")


def recover() -> None:
    """Take up the jobs of workers that died or fell silent."""
    dead = dead_processes()
    abandoned = Job.objects.running().filter(Q(holder__in=dead) | Q(lease_until__lt=timezone.now()))
    if not dead and not abandoned.exists():
        return
    with transaction.atomic():
        Worker.objects.filter(process__in=dead).delete()
        killed = {job.holder for job in Job.objects.awaiting_release().filter(holder__in=dead)}
        # One at a time and parents first, since requeueing a job cancels its parts.
        while job := abandoned.select_for_update().order_by("pk").first():
            if job.holder in killed:
                _requeue(job, "Its worker was restarted to stop another job. Trying again.")
                continue
            job.deaths += 1
            if job.deaths < MAX_DEATHS:
                _requeue(job, "Its worker died. Trying again.")
            else:
                job.error = f"Its worker died {job.deaths} times. It may have run out of memory."
                end(job, Job.State.FAILED, job.error)
        Job.objects.awaiting_release().filter(holder__in=dead).update(holder="")
    for process in dead:
        (_folder() / f"{process}.lock").unlink(missing_ok=True)


def _start(job: Job) -> None:
    now = timezone.now()
    job.state, job.holder = Job.State.RUNNING, process_id()
    job.attempts += 1
    job.started_at = job.progressed_at = now
    job.lease_until = now + LEASE
    if not KINDS[job.kind].joins_running:
        job.request_key = None
    job.note(f"Attempt {job.attempts} started on {process_name()}.")
    job.save()


def _requeue(job: Job, event: str) -> None:
    job.state, job.holder, job.lease_until = Job.State.QUEUED, "", None
    job.stage, job.done, job.total = "", 0, 0
    job.note(event)
    job.save()
    cancel_parts(job)


def process_id() -> str:
    with _first_use:
        return Path(_own_lock(_folder(), os.getpid()).lock_file).stem


def process_name() -> str:
    return f"{socket.gethostname()}, process {os.getpid()}"


def dead_processes() -> list[str]:
    return [path.stem for path in _folder().glob("*.lock") if _is_free(path)]


def _folder() -> Path:
    return Path(settings.DATA_DIR) / "processes"


@cache
def _own_lock(folder: Path, pid: int) -> BaseFileLock:
    """Cached by `pid`, because a forked child is another process and needs its own."""
    name = os.environ.pop(ID_VARIABLE, uuid.uuid4().hex)
    lock = FileLock(folder / f"{name}.lock", thread_local=False)
    lock.acquire()
    return lock


def _is_free(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return True
    except Timeout:
        return False
