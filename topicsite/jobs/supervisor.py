"""Keeps one worker process running for each queue.

Processes, not threads: an analysis then cannot take Python's interpreter lock from scraping or
from the pages, its memory and its crashes stay its own, and it can be stopped even in native code.
"""

import logging
import subprocess
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from django.db import Error as DatabaseError
from django.db import connection

from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.registry import THREADS
from topicsite.support.processes import start_topicsite, until_stopped

logger = logging.getLogger(__name__)

STOP_SECONDS = 5
LONGEST_PAUSE_SECONDS = 30
WATCH_SECONDS = 0.5
# How long a cancelled job has to stop by itself. Beside other jobs, which a restart would set
# back, it has long enough for a request to time out.
GRACE_SECONDS, GRACE_BESIDE_OTHERS_SECONDS = 3, 25


@contextmanager
def workers_running(queues: Iterable[str] = THREADS) -> Iterator[None]:
    """Run the block, which Ctrl-C or SIGTERM ends quietly, with workers beside it."""
    stopping = threading.Event()
    monitors = [
        threading.Thread(target=keep_running, args=(queue, stopping), daemon=True)
        for queue in queues
    ]
    connection.close()  # This thread needs none, and PostgreSQL has only so many.
    try:
        with until_stopped():
            for monitor in monitors:
                monitor.start()
            yield
    finally:
        stopping.set()
        for monitor in filter(threading.Thread.is_alive, monitors):
            monitor.join(STOP_SECONDS + 1)  # It may be waiting for a database that hangs.


def keep_running(queue: str, stopping: threading.Event) -> None:
    pause = 0.5
    while not stopping.is_set():
        started, holder = time.monotonic(), uuid.uuid4().hex
        arguments = ("worker", "--queue", queue, "--supervised")
        with start_topicsite(*arguments, variables={leases.ID_VARIABLE: holder}) as process:
            if _wait_until_stuck(process, holder, stopping):
                logger.warning("A cancelled job did not stop. Restarting the %s worker.", queue)
                process.kill()
                continue
            _stop(process)
        # A worker that cannot start, perhaps for want of its database, is tried ever more slowly.
        was_healthy = time.monotonic() - started > LONGEST_PAUSE_SECONDS
        pause = 1 if was_healthy else min(2 * pause, LONGEST_PAUSE_SECONDS)
        if not stopping.wait(pause):
            logger.warning("The %s worker ended (%s). Restarting it.", queue, process.returncode)


def _wait_until_stuck(
    process: subprocess.Popen[bytes], holder: str, stopping: threading.Event
) -> bool:
    """True once a cancelled job outlasts its grace; False if the worker ends or is to stop.

    The worker cannot watch itself: native code may hold its interpreter lock all the while.
    """
    jobs = Job.objects.filter(holder=holder)
    first_seen: dict[int, float] = {}
    with closing(connection):
        while process.poll() is None and not stopping.wait(WATCH_SECONDS):
            now = time.monotonic()
            try:
                cancelled = jobs.awaiting_release().values_list("pk", flat=True)
                first_seen = {pk: first_seen.get(pk, now) for pk in cancelled}
                is_shared = bool(first_seen) and jobs.running().exists()
            except DatabaseError:
                connection.close()
                continue
            grace = GRACE_BESIDE_OTHERS_SECONDS if is_shared else GRACE_SECONDS
            if any(now - seen > grace for seen in first_seen.values()):
                return True
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        process.communicate(timeout=STOP_SECONDS)  # Closes its standard input.
    except subprocess.TimeoutExpired:
        process.kill()
