"""One try at a job, as its handler sees it: progress out, cancellation in."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.support.progress import Progress

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.5
RENEW_SECONDS = 10

Position = tuple[str, int, int]


class Interrupted(BaseException):
    """The job was cancelled or given to another worker.

    Not an `Exception`, so that code which shrugs off one bad page does not swallow it.
    """


class Attempt:
    def __init__(self, job: Job, echo: Progress | None = None) -> None:
        self.job = job
        self.echo = echo
        self.measure: Callable[[], Position] | None = None
        """Asked for the position while others do the work, and this job has none of its own."""
        self._position: Position = ("", 0, 0)
        self._lost = threading.Event()
        self._ended = threading.Event()

    def progress(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Touches no database, so it is safe in any thread, transaction or inner loop."""
        if self._lost.is_set():
            raise Interrupted
        self._position = (stage, int(done), int(total))
        if self.echo is not None:
            self.echo(stage, done, total)

    def guard(self) -> None:
        """Call last in a transaction that stores results: it commits only if the job is ours.

        Renewing locks the job's row until the commit, so the lease cannot be lost in between.
        """
        if not leases.renew(self.job):
            raise Interrupted

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        # A claim that the caller has not committed would look lost from another connection.
        if not connection.in_atomic_block:
            threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            self._ended.set()

    def _beat(self) -> None:
        reported, renewed_at = self._position, time.monotonic()
        while not self._ended.wait(REPORT_SECONDS):
            try:
                position = measure() if (measure := self.measure) else self._position
                if position != reported or time.monotonic() - renewed_at > RENEW_SECONDS:
                    is_held = self._report(position, moved=position != reported)
                    reported, renewed_at = position, time.monotonic()
                else:
                    is_held = leases.held(self.job).exists()
            except DatabaseError as error:
                logger.debug("Job %s cannot report: %s", self.job.pk, error)
                connection.close()
                continue
            if not is_held:
                self._lost.set()
                break
        connection.close()

    def _report(self, position: Position, moved: bool) -> bool:
        if not moved:
            return leases.renew(self.job)
        stage, done, total = position
        now = timezone.now()
        if self.job.parent_id is not None:
            Job.objects.filter(pk=self.job.parent_id).update(progressed_at=now)
        return leases.renew(self.job, stage=stage, done=done, total=total, progressed_at=now)
