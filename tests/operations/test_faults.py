"""Kills the worker at seeded random points. TOPICSITE_TEST_KILLS sets how many."""

import io
import os
import random
import re
import signal
from collections import defaultdict

import pytest

from tests.operations import mortal_worker
from tests.operations.newsroom import LAST_DAY, sample_as_jsonl
from tests.workers import wait_until
from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.crawling.sources import add_source
from topicsite.corpus.importing.uploads import save_upload
from topicsite.corpus.models import Article, Comment, ScrapePlan, Sentence
from topicsite.demo.servers import SampleSites
from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import enqueue
from topicsite.jobs.registry import ANALYSIS, INTAKE
from topicsite.maintenance.backups import back_up, restore
from topicsite.queries import exports
from topicsite.support.snapshot import snapshot

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

KILLS = int(os.environ.get("TOPICSITE_TEST_KILLS", 50))


def stored():
    """All records and results at one instant, without the keys that the database hands out."""
    by_article = ("article__outlet__name", "article__source_id")
    with snapshot():
        articles = list(exports.article_rows(Article.objects.order_by("outlet__name", "source_id")))
        comments = exports.comment_rows(Comment.objects.order_by(*by_article, "source_id"))
        hotspots = exports.hotspot_rows(Hotspot.objects.order_by(*by_article, "rank"))
        sentences = Sentence.objects.order_by(*by_article, "number").values_list("number", "text")
        for group in ("story", "topic"):
            numbers = {None: None}
            for article in articles:
                article[group] = numbers.setdefault(article[group], len(numbers))
        return articles, list(comments), list(hotspots), list(sentences)


def by_article(state):
    _, comments, hotspots, _ = state
    found = defaultdict(list)
    for row in comments + hotspots:
        found[row["outlet"], row["article"]].append(row)
    return found


def run_worker(queue, watch=lambda: None, dying_at=0):
    """Until its queue is empty, or it dies."""
    worker = mortal_worker.start(queue, dying_at=dying_at)

    def is_over():
        watch()
        return not worker.is_alive() or not Job.objects.active().filter(queue=queue).exists()

    try:
        wait_until(is_over, seconds=600, pause=0.2)
    finally:
        worker.terminate()
        worker.join()
    leases.recover()
    return worker


@pytest.fixture
def sites(settings):
    settings.PUBLIC = True
    with SampleSites(LAST_DAY) as sites:
        settings.FETCH_UNTHROTTLED = sites.hosts
        yield sites


def follow(sites, count):
    for name, home in list(sites.homes.items())[:count]:
        add_source(home, name)
    ScrapePlan.objects.update(interval_minutes=0)


def upload(**which):
    return save_upload("sample.jsonl", io.BytesIO(sample_as_jsonl(**which).encode())).pk


def scraping(sites):
    """One outlet is scraped again and has news, and another is scraped for the first time."""
    follow(sites, 1)
    enqueue("scrape_all")
    run_worker(INTAKE)
    follow(sites, 2)
    sites.publish_the_rest()
    return lambda: enqueue("scrape_all")


def importing(sites):
    """Part of the file is stored already."""
    enqueue("import", upload_id=upload(outlets=slice(2), articles=slice(4)))
    run_worker(INTAKE)
    return lambda: enqueue("import", upload_id=upload(outlets=slice(2)))


def analysis(sites):
    """There are earlier results for pages to show, and new articles that change them."""
    importing(sites)
    run_worker(ANALYSIS)
    enqueue("import", upload_id=upload(outlets=slice(2)))
    run_worker(INTAKE)
    return lambda: enqueue("analyze")


@pytest.mark.timeout(3000)
@pytest.mark.parametrize(
    ("prepare", "queue", "share"),
    [(scraping, INTAKE, 0.36), (importing, INTAKE, 0.24), (analysis, ANALYSIS, 0.4)],
    ids=["scraping", "import", "analysis"],
)
def test_after_a_kill_the_data_equals_an_undisturbed_runs(
    client, sites, tmp_path, prepare, queue, share
):
    def page():
        response = client.get("/articles/")
        assert response.status_code == 200
        # PostgreSQL does not take back the keys that a killed transaction gave to new topics.
        return re.sub(r'<option value="\d+"', "<option", response.text)

    start_job = prepare(sites)
    back_up(tmp_path / "before")
    before, page_before = stored(), page()
    start_job()
    moments = run_worker(queue).moments.value
    after, page_after = stored(), page()
    assert after != before and page_after != page_before

    def watch():
        """Each article has the whole of its earlier results, or of its later ones."""
        if queue == ANALYSIS:
            earlier, later = by_article(before), by_article(after)
            for key, rows in by_article(stored()).items():
                assert rows in (earlier.get(key), later[key])
            page()

    # The very last moment is after the last commit, when there is nothing left to lose.
    for moment in random.Random(0).sample(range(1, moments - 1), round(KILLS * share) or 1):
        restore(tmp_path / "before", replace=True)
        job = start_job()
        assert run_worker(queue, watch, dying_at=moment).exitcode == -signal.SIGKILL, moment
        watch()
        run_worker(queue, watch)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, (moment, job.history)
        assert stored() == after, moment
        assert queue != ANALYSIS or page() == page_after
