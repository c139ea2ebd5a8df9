"""Huey's queues, which tell the workers on any machine which jobs there are to take.

A message holds only a job's id, and claiming a job is atomic, so a repeated message does no harm.
Huey forgets a message once it is taken, so workers send lost ones again from the job rows.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection
from huey import Huey, PostgresHuey, PriorityRedisHuey, SqliteHuey
from huey.serializer import JSONSerializer

from topicsite.jobs.models import Job, Worker

logger = logging.getLogger(__name__)


class Broker:
    """One queue. Only a worker gives `run`, which is called with the id in each message."""

    def __init__(self, queue: str, run: Callable[[int], object] | None = None) -> None:
        self.huey = _open_huey(f"topicsite_{queue}", create_tables=run is not None)

        @self.huey.task()
        def run_announced_job(job_id: int) -> None:
            assert run is not None
            with closing(connection):
                run(job_id)

        self._task = run_announced_job

    def send(self, jobs: Iterable[Job], delay: int | None = None) -> None:
        for job in jobs:
            self._task(job.pk, priority=job.priority, delay=delay)

    def close(self) -> None:
        self.huey.storage.close()


def announce(jobs: list[Job], delay: int | None = None) -> None:
    """Wake workers for these jobs, after `delay` seconds. Never fails: the rows keep the jobs."""
    try:
        # With nobody listening, messages would only pile up. A starting worker looks for itself.
        with_worker = set(Worker.objects.alive().values_list("queue", flat=True))
        for queue in with_worker & {job.queue for job in jobs}:
            with closing(Broker(queue)) as broker:
                broker.send((job for job in jobs if job.queue == queue), delay)
    except Exception as error:
        logger.warning("The queue cannot be reached, so jobs start late: %s", error)


def _open_huey(name: str, create_tables: bool) -> Huey:
    """In Redis if one is set, else beside the data."""
    # Huey's default, pickle, would let whoever can write to the queue run code on a worker.
    options = {"results": False, "serializer": JSONSerializer()}
    if settings.REDIS_URL:
        # A sorted set, which cannot share its key with the list of a queue without priorities.
        return PriorityRedisHuey(f"{name}_sorted", url=settings.REDIS_URL, **options)
    if connection.vendor == "postgresql":
        options |= connection.get_connection_params()
        del options["context"], options["cursor_factory"]  # Django's own adapters
        # Polling shares one connection among a worker's threads; listening takes one each.
        return PostgresHuey(name, blocking=False, create_tables=create_tables, **options)
    return SqliteHuey(name, filename=Path(settings.DATA_DIR) / "queue.sqlite3", **options)
