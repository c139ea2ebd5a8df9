"""Run a job and record how it ended."""

import logging
import time
from collections.abc import Callable
from functools import partial

from django.db import Error as DatabaseError
from django.db import connection

from topicsite.jobs import leases
from topicsite.jobs.attempt import Attempt, Interrupted
from topicsite.jobs.kinds import KINDS
from topicsite.jobs.models import Job
from topicsite.support.errors import UserError
from topicsite.support.logs import redact
from topicsite.support.outages import explain_outage
from topicsite.support.progress import Progress

logger = logging.getLogger(__name__)

RECORD_RETRY_SECONDS = 1


def run_job(job_id: int, echo: Progress | None = None) -> bool:
    """Run a job in this thread, or return False if it is not there for the taking.

    `echo` is given when someone watches in a terminal. They see the progress, and an outage ends
    their command; a worker waits it out.
    """
    job = leases.claim(job_id)
    if job is None:
        return False
    attempt = Attempt(job, echo)
    with attempt.heartbeat():
        try:
            result = KINDS[job.kind].handler(attempt, **job.arguments)
        except Interrupted:
            pass
        except Exception as error:
            if echo is not None and explain_outage(error):
                raise
            _record(_outcome_of(job, error))
        else:
            _record(partial(leases.succeed, job, result), patient=echo is None)
    _record(partial(leases.release, job), patient=echo is None)
    return True


def run_pending() -> None:
    """Run every job that is ready, and those that follow, in this thread."""
    while job := Job.objects.ready().order_by("pk").first():
        run_job(job.pk)


def _outcome_of(job: Job, error: Exception) -> Callable[[], None]:
    if isinstance(error, UserError):
        return partial(leases.fail, job, redact(str(error)))
    logger.error("%s failed.", job.title, exc_info=error)
    if outage := explain_outage(error):
        return partial(leases.postpone, job, outage)
    # The error's own text may quote anything, so it goes to the log and not onto a page.
    message = f"An unexpected {type(error).__name__} stopped it. The server's log has the details."
    return partial(leases.fail, job, message)


def _record(outcome: Callable[[], None], patient: bool = True) -> None:
    while True:
        try:
            return outcome()
        except DatabaseError as error:
            if not (patient and explain_outage(error)):
                raise
            connection.close()
            time.sleep(RECORD_RETRY_SECONDS)
