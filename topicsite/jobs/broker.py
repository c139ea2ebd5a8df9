"""Huey: tells the workers, on any machine, which jobs are there to be taken.

A message holds only a job's id, and taking a job is atomic, so a repeated message does no harm.
A lost one is sent again by the workers' housekeeping.
"""

import logging
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from huey import Huey, PostgresHuey, RedisHuey, SqliteHuey
from huey.serializer import JSONSerializer

from topicsite.jobs.models import Job, Worker
from topicsite.support.schema import schema_lock

logger = logging.getLogger(__name__)


class Channel:
    """One of Huey's queues: in Redis if one is set, else beside the data."""

    def __init__(self, queue: str) -> None:
        self.huey = _open_huey(f"topicsite_{queue}")
        self._task = self.huey.task()(run_announced_job)

    def prepare(self) -> None:
        if isinstance(self.huey, PostgresHuey):
            with (
                schema_lock(connections[DEFAULT_DB_ALIAS]),
                connection.wrap_database_errors,
            ):
                self.huey.storage.initialize_schema()

    def send(self, job_ids: Iterable[int]) -> None:
        for job_id in job_ids:
            self._task(job_id)

    def close(self) -> None:
        self.huey.storage.close()


def announce(jobs: list[Job]) -> None:
    """Wake the workers for these jobs. Never fails: the jobs are safe in the database."""
    try:
        # With nobody listening, messages would only pile up. A starting worker looks for itself.
        staffed = set(Worker.objects.alive().values_list("queue", flat=True))
        for queue in staffed & {job.queue for job in jobs}:
            with closing(Channel(queue)) as channel:
                channel.send(job.pk for job in jobs if job.queue == queue)
    except Exception as error:
        logger.warning("The queue cannot be reached, so jobs start late: %s", error)


def run_announced_job(job_id: int) -> None:
    from topicsite.jobs.runner import run_job  # It announces jobs in its turn.

    try:
        run_job(job_id)
    finally:
        connection.close()


def _open_huey(name: str) -> Huey:
    # Huey's default, pickle, would let whoever can write to the queue run code on a worker.
    options = {"results": False, "serializer": JSONSerializer()}
    if settings.REDIS_URL:
        return RedisHuey(name, url=settings.REDIS_URL, **options)
    if connection.vendor == "postgresql":
        parameters = connection.get_connection_params()
        del parameters["context"], parameters["cursor_factory"]  # Django's own adapters
        # Polling shares one connection among a worker's threads; listening takes one each.
        return PostgresHuey(name, blocking=False, create_tables=False, **parameters, **options)
    return SqliteHuey(name, filename=Path(settings.DATA_DIR) / "queue.sqlite3", **options)
