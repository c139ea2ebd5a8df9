import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from tests import factories
from tests.workers import run_pending
from topicsite.analysis import pipeline
from topicsite.analysis.models.linking import Verdict
from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job, enqueue
from topicsite.jobs.runner import Attempt, Interrupted
from topicsite.support.outages import DISK_FULL


def let_leases_run_out():
    Job.objects.running().update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.recover()


def test_a_job_whose_worker_falls_silent_is_taken_up_a_limited_number_of_times(db):
    job = enqueue("analyze")
    while leases.claim(job.pk):
        let_leases_run_out()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("failed", leases.MAX_DEATHS)
    assert "died 3 times" in job.error
    assert sum("Trying again" in entry["event"] for entry in job.history) == 2


def test_a_death_on_this_machine_is_noticed_before_the_lease_runs_out(db, settings):
    alive = leases.claim(enqueue("analyze").pk)
    dead = leases.claim(enqueue("scrape_all").pk)
    (settings.DATA_DIR / "processes" / "gone.lock").touch()
    Job.objects.filter(pk=dead.pk).update(holder="gone")
    leases.recover()
    assert list(Job.objects.running()) == [alive]
    assert list(Job.objects.ready()) == [dead]
    assert leases.dead_processes() == []


def test_a_worker_on_another_machine_keeps_its_job_while_its_lease_lasts(db):
    job = leases.claim(enqueue("analyze").pk)
    Job.objects.update(holder="elsewhere")
    leases.recover()
    assert leases.renew(job)


def test_a_worker_that_lost_its_lease_cannot_publish_or_end_the_job(db):
    factories.store(factories.article(comments=[factories.comment()]))
    late = Attempt(leases.claim(enqueue("analyze").pk))
    [batch] = pipeline.begin()
    let_leases_run_out()
    current = Attempt(leases.claim(late.job.pk))

    with pytest.raises(Interrupted):
        pipeline.link_batch(batch, guard=late.guard)
    leases.succeed(late.job, "too late")
    assert not Verdict.objects.exists()
    assert Job.objects.get().state == "running"

    pipeline.link_batch(batch, guard=current.guard)
    assert Verdict.objects.exists()


def test_stopping_a_worker_is_not_held_against_its_job(db):
    job = enqueue("analyze")
    for _ in range(leases.MAX_DEATHS + 1):
        assert leases.claim(job.pk)
        leases.hand_back()
    assert Job.objects.ready().get().deaths == 0


def test_the_parts_of_a_job_whose_worker_died_are_called_off(db):
    parent = leases.claim(enqueue("analyze").pk)
    part = leases.claim(add_job("link_batch", {"batch": [1]}, parent).pk)
    let_leases_run_out()
    part.refresh_from_db()
    assert part.state == "cancelled"


def test_an_outage_postpones_a_job_for_as_long_as_it_lasts(define):
    def write(attempt):
        if attempt.job.attempts <= 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    define("write", write)
    job = enqueue("write")
    for _ in range(5):
        run_pending()
        job.refresh_from_db()
        assert (job.state, job.error) == ("queued", DISK_FULL)
        assert job.not_before > timezone.now()
        Job.objects.update(not_before=timezone.now())
    run_pending()
    job.refresh_from_db()
    assert (job.state, job.error) == ("done", "")
