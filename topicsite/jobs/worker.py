"""One worker process: Huey's consumer on one queue, and the housekeeping beside it."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from django.db import Error as DatabaseError
from django.db import connection
from huey.consumer import Consumer

from topicsite.jobs import leases
from topicsite.jobs.broker import Channel
from topicsite.jobs.housekeeping import Housekeeper
from topicsite.jobs.registry import THREADS
from topicsite.jobs.supervisor import until_stopped

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.3
TICK_SECONDS = 1
HAND_BACK_SECONDS = 3


class QueueWorker(Consumer):
    def __init__(self, queue: str) -> None:
        self.channel = Channel(queue)
        self.housekeeper = Housekeeper(queue, self.channel)
        super().__init__(
            self.channel.huey,
            workers=THREADS[queue],
            periodic=False,
            max_delay=POLL_SECONDS,
            scheduler_interval=60,
        )

    def start(self) -> None:
        self.channel.prepare()
        super().start()
        self.housekeeping = _in_background(self._keep_house)

    def _set_signal_handlers(self) -> None:
        """Huey's would wait for running jobs, which may take hours. `work` hands them back."""

    def _keep_house(self) -> None:
        last_trouble: type[Exception] | None = None
        while not self.stop_flag.is_set():
            try:
                with connection.wrap_database_errors:  # Huey uses the driver directly.
                    self.housekeeper.tick()
                self.check_worker_health()
                last_trouble = None
            except Exception as error:
                if type(error) is not last_trouble:
                    logger.exception("A worker cannot look for jobs. It keeps trying.")
                last_trouble = type(error)
                connection.close()
            self.stop_flag.wait(TICK_SECONDS)
        connection.close()


def work(queue: str, supervised: bool = False) -> NoReturn:
    """Run jobs until a signal comes or, if `supervised`, the parent closes standard input."""
    worker = QueueWorker(queue)
    with until_stopped():
        worker.start()
        if supervised:
            # The pipe closes however the parent ends, so not even SIGKILL leaves an orphan.
            _in_background(lambda: (sys.stdin.buffer.read(), worker.stop()))
        while not worker.stop_flag.wait(TICK_SECONDS):
            pass  # On Windows, Ctrl-C does not interrupt an endless wait.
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
