"""A real worker process under its supervisor."""

import os
import subprocess
import sys
import threading

import pytest
from django.db import connection

from tests.workers import wait_until
from topicsite.jobs import supervisor
from topicsite.jobs.models import Job
from topicsite.jobs.queue import cancel, enqueue
from topicsite.jobs.registry import ANALYSIS, INTAKE
from topicsite.jobs.runner import run_job

pytestmark = pytest.mark.long

WORKER = """
import ctypes, os, sys, time
from pathlib import Path
import django
django.setup()
from django.conf import settings
from django.db import connection
from topicsite.jobs.registry import KINDS, Kind
from topicsite.jobs.worker import work

queue, connection.settings_dict["NAME"], folder = sys.argv[1:]
settings.DATA_DIR = Path(folder)
KINDS.update(
    native=Kind("", lambda attempt: ctypes.PyDLL(None).sleep(600)),  # keeps the interpreter lock
    silent=Kind("", lambda attempt: time.sleep(600 if attempt.job.attempts == 1 else 0)),
    quick=Kind("", lambda attempt: None),
)
KINDS["innocent"] = KINDS["silent"]
work(queue, supervised=True)
"""


@pytest.fixture
def supervise(monkeypatch, settings, define):
    stopping, keepers = threading.Event(), []

    def start_worker(command, option, queue, flag, variables):
        shared = [queue, connection.settings_dict["NAME"], settings.DATA_DIR]
        variables |= {"DJANGO_SETTINGS_MODULE": "tests.settings"}
        return subprocess.Popen(
            [sys.executable, "-c", WORKER, *shared],
            stdin=subprocess.PIPE,
            env=os.environ | variables,
        )

    def supervise(queue):
        for name in ("native", "silent", "innocent", "quick"):
            define(name, queue=queue)
        keepers.append(threading.Thread(target=supervisor.keep_running, args=(queue, stopping)))
        keepers[-1].start()

    monkeypatch.setattr(supervisor, "start_topicsite", start_worker)
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 0)
    monkeypatch.setattr(supervisor, "GRACE_BESIDE_OTHERS_SECONDS", 0)
    yield supervise
    stopping.set()
    for keeper in keepers:
        keeper.join()


def reaches(job, state):
    return wait_until(Job.objects.filter(pk=job.pk, state=state).first)


def test_a_cancelled_job_deep_in_native_code_frees_its_worker(supervise):
    supervise(ANALYSIS)
    stuck = reaches(enqueue("native"), "running")
    waiting = enqueue("quick")
    cancel(stuck)
    assert reaches(waiting, "done").holder != stuck.holder


def test_the_restart_is_not_held_against_the_workers_other_jobs(supervise):
    supervise(INTAKE)
    innocent, stuck = (reaches(enqueue(name), "running") for name in ("innocent", "silent"))
    cancel(stuck)
    innocent = reaches(innocent, "done")
    assert (innocent.attempts, innocent.deaths) == (2, 0)


SLOW_TO_STOP = """
import time
from topicsite.jobs import leases
recover, hand_back = leases.recover, leases.hand_back
leases.recover = lambda: (recover(), print(flush=True), time.sleep(1))
leases.hand_back = lambda: (hand_back(), time.sleep(2))
work(queue"""


def test_a_worker_that_is_stopped_in_the_middle_of_its_recovery_logs_nothing(define, settings):
    script = WORKER.replace("work(queue", SLOW_TO_STOP)
    with subprocess.Popen(
        [sys.executable, "-c", script, INTAKE, connection.settings_dict["NAME"], settings.DATA_DIR],
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"},
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    ) as worker:
        worker.stdout.readline()
        _, log = worker.communicate()
    assert (worker.returncode, log) == (0, b"")


def test_a_job_that_stops_by_itself_gives_no_cause_for_a_restart(define):
    def stop_midway(attempt):
        cancel(attempt.job)
        assert Job.objects.awaiting_release().exists()
        attempt.guard()

    define("obliging", stop_midway)
    run_job(enqueue("obliging").pk)
    assert (Job.objects.get().state, Job.objects.awaiting_release().count()) == ("cancelled", 0)
