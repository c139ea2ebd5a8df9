"""One worker process. Every worker also runs the schedule and recovery, so none is special."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from typing import NoReturn

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from huey import MemoryHuey, crontab

from topicsite.jobs import leases
from topicsite.jobs.broker import Broker
from topicsite.jobs.models import Job, Worker
from topicsite.jobs.registry import THREADS, run_schedule
from topicsite.jobs.runner import run_job
from topicsite.support.processes import STOP_SIGNALS, until_stopped
from topicsite.support.schema import schema_lock

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.3
RECOVERY_SECONDS = 1
HEARTBEAT_SECONDS = 20
HAND_BACK_SECONDS = 3


class QueueWorker:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        with closing(connection), schema_lock(connection), connection.wrap_database_errors:
            self.broker = Broker(queue, run_job)
        # On a Huey of its own, since a periodic task on the queue would wait behind long jobs.
        schedule = MemoryHuey(results=False)
        schedule.periodic_task(crontab())(self._run_schedule)
        self.consumers = [
            self.broker.huey.create_consumer(workers=THREADS[queue], max_delay=POLL_SECONDS),
            schedule.create_consumer(max_delay=POLL_SECONDS),
        ]
        self._stopping = threading.Event()
        self._scheduled_at: datetime | None = None
        self._reported: datetime | None = None
        self._heartbeat_due = 0.0

    def start(self) -> None:
        # Huey's handlers would wait for running jobs, which may take hours, and restart on SIGHUP.
        handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
        for consumer in self.consumers:
            consumer.start()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        self.recovery = _in_background(self._keep_recovering)

    def stop(self, graceful: bool = False) -> None:
        self._stopping.set()
        for consumer in self.consumers:
            consumer.stop(graceful)

    def _run_schedule(self) -> None:
        with closing(connection):
            run_schedule()
        self._scheduled_at = timezone.now()

    def _keep_recovering(self) -> None:
        """Take back dead workers' jobs, and send the messages that Huey has lost."""
        last_error = None
        while not self._stopping.is_set():
            try:
                with connection.wrap_database_errors:  # Huey uses the driver directly.
                    # First, so that a worker which cannot reach the queue does not report as alive.
                    is_queue_empty = self.broker.huey.pending_count() == 0
                    leases.recover()
                    self._heartbeat()
                    if is_queue_empty:
                        self.broker.send(Job.objects.ready().filter(queue=self.queue))
                last_error = None
            except Exception as error:
                if type(error) is not last_error:
                    logger.exception("A worker cannot look for jobs. It keeps trying.")
                last_error = type(error)
                connection.close()
            self._stopping.wait(RECOVERY_SECONDS)
        connection.close()

    def _heartbeat(self) -> None:
        now, scheduled_at = time.monotonic(), self._scheduled_at
        if self._reported == scheduled_at and now < self._heartbeat_due:
            return
        process = leases.process_id()
        fields = {"process": process, "name": leases.process_name(), "queue": self.queue}
        times = {"seen_at": timezone.now(), "scheduled_at": scheduled_at}
        Worker.objects.update_or_create(pk=f"{process} {self.queue}", defaults=fields | times)
        self._reported, self._heartbeat_due = scheduled_at, now + HEARTBEAT_SECONDS


def work(queue: str, supervised: bool = False) -> NoReturn:
    """Run jobs until a signal comes or, if `supervised`, the parent closes standard input."""
    worker, is_orphaned = QueueWorker(queue), threading.Event()

    def watch_parent() -> None:
        sys.stdin.buffer.read()  # The pipe closes however the parent ends, even by SIGKILL.
        is_orphaned.set()

    with until_stopped():
        worker.start()
        if supervised:
            _in_background(watch_parent)
        # Only this thread stops the consumers, so it never takes their ended threads for dead.
        while not is_orphaned.wait(RECOVERY_SECONDS):
            for consumer in worker.consumers:
                consumer.check_worker_health()
    worker.stop()
    _in_background(_hand_back).join(HAND_BACK_SECONDS)
    # Jobs are safe to repeat, so there is no waiting for a thread that may be deep in a sampler.
    os._exit(0)


def _hand_back() -> None:
    with suppress(DatabaseError):  # Then its jobs are recovered as a dead worker's are.
        leases.hand_back()


def _in_background(task: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=task, daemon=True)
    thread.start()
    return thread
