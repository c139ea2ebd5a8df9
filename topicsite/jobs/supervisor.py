"""Keeps one worker process running for each queue.

Processes, not threads: an analysis then cannot take Python's interpreter lock from scraping or
from the pages, its memory and its crashes stay its own, and it can be stopped even in native code.
"""

import logging
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

from django.db import Error as DatabaseError
from django.db import connection

from topicsite.jobs import presence
from topicsite.jobs.models import Job
from topicsite.jobs.registry import THREADS
from topicsite.support.processes import start_topicsite

logger = logging.getLogger(__name__)

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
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
    keepers = [
        threading.Thread(target=keep_running, args=(queue, stopping), daemon=True)
        for queue in queues
    ]
    try:
        with until_stopped():
            for keeper in keepers:
                keeper.start()
            yield
    finally:
        stopping.set()
        for keeper in filter(threading.Thread.is_alive, keepers):
            keeper.join(STOP_SECONDS + 1)  # It may be waiting for a database that hangs.


@contextmanager
def until_stopped() -> Iterator[None]:
    """End the block on a stop signal, and ignore further ones during the clean-up after it."""
    # `nohup` ignores SIGHUP on purpose. A shell ignores SIGINT in any background job, though.
    numbers = [
        number
        for number in STOP_SIGNALS
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    try:
        with suppress(KeyboardInterrupt):
            for number in numbers:
                signal.signal(number, signal.default_int_handler)
            yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)


def keep_running(queue: str, stopping: threading.Event) -> None:
    pause = 0.5
    while not stopping.is_set():
        started, holder = time.monotonic(), uuid.uuid4().hex
        with _start(queue, holder) as process:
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
                lingering = jobs.lingering().values_list("pk", flat=True)
                first_seen = {pk: first_seen.get(pk, now) for pk in lingering}
                is_shared = bool(first_seen) and jobs.running().exists()
            except DatabaseError:
                connection.close()
                continue
            grace = GRACE_BESIDE_OTHERS_SECONDS if is_shared else GRACE_SECONDS
            if any(now - seen > grace for seen in first_seen.values()):
                return True
    return False


def _start(queue: str, holder: str) -> subprocess.Popen[bytes]:
    identity = {presence.ID_VARIABLE: holder}
    return start_topicsite("worker", "--queue", queue, "--supervised", variables=identity)


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        process.communicate(timeout=STOP_SECONDS)  # Closes its standard input.
    except subprocess.TimeoutExpired:
        process.kill()
