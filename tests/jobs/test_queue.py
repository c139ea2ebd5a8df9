from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from tests.workers import run_pending
from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import cancel, enqueue
from topicsite.jobs.runner import run_job
from topicsite.support.errors import UserError


def test_asking_twice_makes_one_job_until_it_has_ended(db):
    first = enqueue("scrape_all")
    assert enqueue("scrape_all") == first
    running = leases.claim(first.pk)
    assert enqueue("scrape_all") == first
    leases.succeed(running, None)
    assert enqueue("scrape_all") != first


def test_requests_at_the_same_moment_make_one_job_that_one_worker_gets(transactional_db):
    together = Barrier(6)

    def ask_and_claim(_):
        together.wait()
        job = enqueue("scrape_url", url="https://ledger.example/")
        together.wait()
        claimed = leases.claim(job.pk)
        connection.close()
        return job.pk, claimed is not None

    with ThreadPoolExecutor(6) as pool:
        job_ids, claims = zip(*pool.map(ask_and_claim, range(6)), strict=True)
    assert set(job_ids) == {Job.objects.get().pk}
    assert sum(claims) == 1


def test_an_analysis_asked_for_during_another_waits_its_turn(db):
    running = leases.claim(enqueue("analyze").pk)
    waiting = enqueue("analyze")
    assert waiting != running
    assert enqueue("analyze") == waiting
    assert leases.claim(waiting.pk) is None
    leases.succeed(running, None)
    assert leases.claim(waiting.pk) == waiting


def test_one_outlet_is_never_scraped_twice_at_once(db):
    leases.claim(enqueue("scrape_outlet", outlet_id=1, scheduled=True).pk)
    assert leases.claim(enqueue("scrape_outlet", outlet_id=1).pk) is None
    assert leases.claim(enqueue("scrape_outlet", outlet_id=2).pk) is not None


@pytest.mark.parametrize("end", [lambda job: leases.succeed(job, None), cancel])
def test_an_analysis_follows_a_scrape_however_it_ends(db, end):
    job = leases.claim(enqueue("scrape_all").pk)
    end(job)
    job.refresh_from_db()
    assert (job.follow_up.kind, job.follow_up.state) == ("analyze", "queued")


def test_a_job_cancelled_before_it_starts_never_runs_and_has_no_follow_up(db):
    job = enqueue("scrape_all")
    assert cancel(job)
    assert not run_job(job.pk)
    assert not cancel(job)
    assert list(Job.objects.values_list("state", flat=True)) == ["cancelled"]


def test_a_failure_shows_its_sentence_without_keys(define):
    def refuse(attempt):
        raise UserError("https://api.example/posts?api_key=s3cret&page=2 answered 403.")

    define("refuse", refuse)
    enqueue("refuse")
    run_pending()
    job = Job.objects.recent_failures().get()
    assert job.error == "https://api.example/posts?api_key=[hidden]&page=2 answered 403."


def test_a_crash_goes_to_the_log_and_a_later_success_makes_it_good(define, caplog):
    define("divide", lambda attempt: 1 / 0)
    enqueue("divide")
    run_pending()
    assert "ZeroDivisionError" in Job.objects.recent_failures().get().error
    assert "division by zero" in caplog.text

    define("divide")
    enqueue("divide")
    run_pending()
    assert not Job.objects.recent_failures().exists()
