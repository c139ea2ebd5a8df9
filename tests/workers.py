"""Real workers, as threads of the test's own process, on the test's database."""

import time
from contextlib import contextmanager

from topicsite.jobs.registry import THREADS
from topicsite.jobs.worker import QueueWorker


@contextmanager
def workers_in_threads():
    """Needs `transactional_db` or `live_server`, since the workers have their own connections."""
    workers = [QueueWorker(queue) for queue in THREADS]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.stop(graceful=True)
            worker.housekeeping.join()
            worker.channel.huey.flush()
            worker.channel.close()


def wait_until(condition, seconds=120, pause=0.05):
    """Gives the condition's first true value. The limit is only there to end a hung test."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value
