"""A real worker process that kills itself at a chosen write to the database."""

import multiprocessing
import os
import signal
import threading

from django.conf import settings
from django.db import connection


def start(queue, *, dying_at=0):
    """Moments are counted from 1, one before and one after each write that a job makes."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["pytest", "tests.operations.preloading"])
    moments = processes.RawValue("q", 0)
    shared = {name: getattr(settings, name) for name in ("DATA_DIR", "FETCH_UNTHROTTLED")}
    arguments = (queue, connection.settings_dict["NAME"], shared, moments, dying_at)
    worker = processes.Process(target=_work, args=arguments, daemon=True)
    worker.start()
    worker.moments = moments
    return worker


def _work(queue, database, shared, moments, dying_at):
    from topicsite.jobs import worker
    from topicsite.jobs.runner import run_job

    connection.settings_dict["NAME"] = database
    for name, value in shared.items():
        setattr(settings, name, value)
    counting = threading.Lock()

    def pass_moment():
        with counting:
            moments.value += 1
            if moments.value == dying_at:
                os.kill(os.getpid(), signal.SIGKILL)

    def around(execute, sql, *rest):
        if not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        pass_moment()
        result = execute(sql, *rest)
        pass_moment()
        return result

    def run_counted(job_id):
        with connection.execute_wrapper(around):
            run_job(job_id)

    # Only jobs are counted: heartbeats, recovery and the schedule write by the clock.
    worker.run_job = run_counted
    worker.work(queue)
