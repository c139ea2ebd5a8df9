import threading
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.utils import timezone

from tests.data_format import contents
from topicsite.jobs.models import Job
from topicsite.jobs.queue import add_job, cancel
from topicsite.maintenance.backups import restore
from topicsite.maintenance.compaction import compact
from topicsite.maintenance.pruning import prune
from topicsite.support.bulk import taking_turns


def job_from(days_ago, name, ended=True):
    job = add_job("scrape_url", {"url": name})
    then = timezone.now() - timedelta(days=days_ago)
    if ended:
        cancel(job)
    Job.objects.filter(pk=job.pk).update(created_at=then, finished_at=then if ended else None)
    return job


def test_old_job_logs_go_and_recent_or_unfinished_ones_stay(article):
    job_from(31, "old")
    kept = {job_from(29, "recent"), job_from(90, "still waiting", ended=False)}
    assert prune() == 1
    assert set(Job.objects.all()) == kept
    assert article.comments.count() == 3


def test_years_later_the_corpus_its_results_and_pinned_comparisons_are_untouched(
    transactional_db, monkeypatch
):
    restore(Path(contents.__file__).parent / "first" / "topicsite.backup")
    before = contents.describe()
    years_later = timezone.now() + timedelta(days=1000)
    monkeypatch.setattr(timezone, "now", lambda: years_later)
    assert prune() > 0
    assert contents.describe() == before


def test_the_file_shrinks_again(transactional_db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reuses the space instead")
    job_from(31, "long " * 1_000_000)
    compact()
    file = Path(connection.settings_dict["NAME"])
    before = file.stat().st_size
    prune()
    assert file.stat().st_size < before / 4


def test_another_writer_gets_its_turn_between_transactions_that_follow_at_once(transactional_db):
    def write():
        job_from(0, "meanwhile")
        connection.close()

    other = threading.Thread(target=write)
    for number in taking_turns(range(40)):
        with transaction.atomic():
            if Job.objects.exists():
                break
            other.start() if number == 0 else time.sleep(0.25)
    else:
        pytest.fail("It was locked out.")
    other.join()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers")
@pytest.mark.parametrize("seconds", [0.1, 0.3, 0.7])
def test_a_pause_comes_before_another_writer_has_waited_a_second(monkeypatch, seconds):
    clock, runs = SimpleNamespace(now=0.0), [0.0]
    clock.monotonic, clock.sleep = lambda: clock.now, lambda _: runs.append(0.0)
    monkeypatch.setattr("topicsite.support.bulk.time", clock)
    for _ in taking_turns(range(30)):
        clock.now += seconds
        runs[-1] += seconds
    assert max(runs) < 0.95
