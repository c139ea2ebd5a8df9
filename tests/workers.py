"""Real workers, as threads of the test's own process, on the test's database."""

import time
from contextlib import contextmanager

from topicsite.jobs.models import Job
from topicsite.jobs.registry import THREADS
from topicsite.jobs.runner import run_job
from topicsite.jobs.worker import QueueWorker


@contextmanager
def workers_in_threads(queues=THREADS):
    """Needs `transactional_db` or `live_server`, since the workers have their own connections."""
    workers = [QueueWorker(queue) for queue in queues]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.stop(graceful=True)
            worker.recovery.join()
            worker.broker.huey.flush()
            worker.broker.close()


def run_pending():
    """Runs every job that is ready, and those that follow, in this thread."""
    while job := Job.objects.ready().first():
        run_job(job.pk)


def wait_until(condition, seconds=120, pause=0.05):
    """Gives the condition's first true value. The limit is only there to end a hung test."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value
