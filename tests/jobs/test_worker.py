"""Real Huey consumers, as threads."""

import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone
from huey import Huey

from tests.workers import wait_until, workers_in_threads
from topicsite.corpus.models import Outlet
from topicsite.corpus.models.scrapes import ScrapePlan
from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job, cancel, enqueue
from topicsite.jobs.registry import ANALYSIS, INTAKE, run_schedule
from topicsite.jobs.runner import RetryLater, fan_out, run_here
from topicsite.jobs.views import problems
from topicsite.support.errors import UserError
from topicsite.support.progress import silent


def reaches(job, **fields):
    return wait_until(Job.objects.filter(pk=job.pk, **fields).first)


def test_a_long_analysis_shows_progress_blocks_no_scrape_and_can_be_cancelled(define):
    stopped = threading.Event()

    def endless(attempt):
        try:
            while True:
                try:
                    attempt.progress("Counting", 1, 4)
                except Exception:  # As a scraper shrugs off one bad page.
                    continue
                time.sleep(0.01)
        finally:
            stopped.set()

    define("endless", endless)
    define("quick", lambda attempt: "fetched", queue=INTAKE)
    with workers_in_threads():
        long = reaches(enqueue("endless"), stage="Counting")
        assert long.percent == 25
        assert reaches(enqueue("quick"), state="done").result == "fetched"
        assert not stopped.is_set()
        cancel(long)
        wait_until(stopped.is_set)


def test_parts_run_side_by_side_even_if_the_first_message_was_lost(define):
    all_started = threading.Barrier(3, timeout=60)
    define("part", lambda attempt, number: all_started.wait(), queue=INTAKE)

    def whole(attempt):
        parts = fan_out(attempt, "Parts", "part", [{"number": number} for number in range(3)])
        return sorted(part.result for part in parts)

    define("whole", whole, queue=INTAKE)
    with workers_in_threads():
        wait_until(lambda: "worker" not in problems())
        assert reaches(add_job("whole", {}), state="done").result == [0, 1, 2]


def test_a_job_with_a_higher_priority_starts_first(define):
    order, may_end = [], threading.Event()
    define("blocking", lambda attempt: may_end.wait(60))
    define("usual", lambda attempt, number: order.append(number))
    define("urgent", lambda attempt: order.append("urgent"), priority=1)
    with workers_in_threads():
        reaches(enqueue("blocking"), state="running")
        _, last, _ = enqueue("usual", number=1), enqueue("usual", number=2), enqueue("urgent")
        may_end.set()
        reaches(last, state="done")
    assert order == ["urgent", 1, 2]


def test_a_postponed_job_waits_in_hueys_schedule_and_then_runs(define, monkeypatch):
    def wait_once(attempt):
        if attempt.job.attempts == 1:
            raise RetryLater("Not yet.")

    define("patient", wait_once)
    # With a backlog, workers send no messages of their own.
    monkeypatch.setattr(Huey, "pending_count", lambda huey: 1)
    with workers_in_threads():
        wait_until(lambda: "worker" not in problems())
        assert reaches(enqueue("patient"), state="done").attempts == 2


def test_the_schedule_runs_while_every_thread_is_busy(define):
    may_end = threading.Event()
    define("blocking", lambda attempt: may_end.wait(60), priority=1)
    job = add_job("blocking", {})
    with workers_in_threads([ANALYSIS]):
        reaches(job, state="running")
        wait_until(lambda: "schedule" not in problems())
        may_end.set()


def test_a_command_waits_for_the_analysis_that_a_worker_has(define):
    define("analyze", lambda attempt: "mine", lock="results", joins_running=False)
    theirs = leases.claim(enqueue("analyze").pk)
    stages = []

    def watch(stage, done, total):
        stages.append(stage)
        leases.succeed(theirs, "theirs")

    assert run_here("analyze", watch) == "mine"
    assert stages == ["Waiting for a worker: analyze"]


def test_a_command_reports_its_jobs_failure_and_ctrl_c_leaves_nothing_running(define):
    def stop(attempt, by):
        raise {"error": UserError("No."), "ctrl-c": KeyboardInterrupt()}[by]

    define("stop", stop)
    with pytest.raises(UserError, match="No"):
        run_here("stop", silent, by="error")
    with pytest.raises(KeyboardInterrupt):
        run_here("stop", silent, by="ctrl-c")
    assert not Job.objects.active().exists()


def test_the_schedule_scrapes_each_outlet_that_is_due_once(db):
    due, on_request, _imported = (Outlet.objects.create(name=name) for name in "abc")
    ScrapePlan.objects.create(outlet=due)
    ScrapePlan.objects.create(outlet=on_request, interval_minutes=0)
    run_schedule()
    job = Job.objects.get(kind="scrape_outlet")
    assert job.arguments == {"outlet_id": due.pk, "scheduled": True}

    leases.fail(leases.claim(job.pk), "It crashed before it could report.")
    run_schedule()
    assert Job.objects.filter(kind="scrape_outlet").count() == 1
    assert Job.objects.filter(kind="prune").count() == 1


def test_health_covers_the_workers_the_schedule_and_stalled_jobs(client, transactional_db):
    answer = client.get("/health/")
    assert answer.status_code == 503
    assert answer.json()["database"] == "ok"
    assert set(problems()) == {"worker", "schedule"}

    with workers_in_threads():
        wait_until(lambda: client.get("/health/").status_code == 200)
    leases.claim(enqueue("scrape_all").pk)
    Job.objects.update(progressed_at=timezone.now() - timedelta(hours=2))
    assert set(problems()) == {"jobs"}
