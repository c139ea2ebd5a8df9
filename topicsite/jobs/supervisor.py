"""Keeps one worker process running for each queue.

Processes, not threads: an analysis then cannot take Python's interpreter lock from scraping or
from the pages, and its memory and its crashes stay its own.
"""

import logging
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from topicsite.jobs.kinds import THREADS
from topicsite.processes import start_topicsite

logger = logging.getLogger(__name__)

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
STOP_SECONDS = 5
LONGEST_PAUSE_SECONDS = 30


@contextmanager
def workers_running() -> Iterator[None]:
    """Run the block, which Ctrl-C or SIGTERM ends quietly, with workers beside it."""
    stopping = threading.Event()
    keepers = [threading.Thread(target=_keep_running, args=(queue, stopping)) for queue in THREADS]
    try:
        with until_stopped():
            for keeper in keepers:
                keeper.start()
            yield
    finally:
        stopping.set()
        for keeper in filter(threading.Thread.is_alive, keepers):
            keeper.join()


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


def _keep_running(queue: str, stopping: threading.Event) -> None:
    pause = 0.5
    while not stopping.is_set():
        started = time.monotonic()
        with _start(queue) as process:
            while process.poll() is None and not stopping.wait(0.2):
                pass
            _stop(process)
        # A worker that cannot start, perhaps for want of its database, is tried ever more slowly.
        was_healthy = time.monotonic() - started > LONGEST_PAUSE_SECONDS
        pause = 1 if was_healthy else min(2 * pause, LONGEST_PAUSE_SECONDS)
        if not stopping.wait(pause):
            logger.warning("The %s worker ended (%s). Restarting it.", queue, process.returncode)


def _start(queue: str) -> subprocess.Popen[bytes]:
    return start_topicsite("worker", "--queue", queue, "--supervised")


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        process.communicate(timeout=STOP_SECONDS)  # Closes its standard input.
    except subprocess.TimeoutExpired:
        process.kill()
