import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest
from django.db import connection, transaction

from scraping.comments import disqus, openweb
from tests.loopback import QUICK, Answer, endless, redirect
from tests.sample_pages import article_page, as_html, page, paragraphs, wordpress_comment
from topicsite.corpus.crawling import crawl, visits
from topicsite.corpus.crawling.schedule import DatabaseRateLimiter
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_outlets, scrape_url
from topicsite.corpus.crawling.sources import add_source, scrape_status
from topicsite.corpus.models import Article, Outlet, ScrapePlan

API = "/wp-json/wp/v2/comments"
BOMB = Answer(gzip.compress(bytes(2**24), 1), headers={"Content-Encoding": "gzip"})


class Killed(BaseException):
    pass


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("path", "answer", "reason"),
    [
        ("/ferry", "stall", "too long"),
        (API, "drip", "too long"),
        ("/ferry", redirect("/ferry"), "redirects"),
        ("/ferry", redirect("/"), "front page"),
        ("/ferry", BOMB, "larger than"),
        ("/ferry", Answer(status=404), "404"),
        ("/ferry", page(f"<h1>Not found</h1>{as_html(paragraphs('sorry'))}"), "no longer shows"),
        ("/ferry", article_page("ferry")[:900], "cut short"),
        (API, Answer(status=429, headers={"Retry-After": 900}), "429"),
        (API, "<html>Checking your browser</html>", "where JSON was due"),
        ("/robots.txt", Answer(status=503), "robots.txt"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "answer",
)
def test_a_misbehaving_server_gets_a_clear_outcome_and_costs_no_data(
    paper, corpus, monkeypatch, path, answer, reason
):
    paper.publish("ferry", comments=3)
    outlet, before = scrape_url(paper.url).outlet, corpus()
    if answer in ("stall", "drip"):
        monkeypatch.setattr(crawl, "LIMITS", replace(QUICK, seconds=1))
        answer = endless(
            paper.site, *([b"HTTP/1.1 200 OK\r\n\r\n", b" "] if answer == "drip" else [])
        )
    paper.site[path] = answer
    assert scrape_outlet(outlet).failed == 1
    assert reason in scrape_status(outlet).failures[0].problem
    assert corpus() == before


@pytest.mark.django_db
def test_a_page_that_trips_a_parser_stops_nothing_and_is_read_once_it_mends(paper, monkeypatch):
    for name in ("first", "odd", "last"):
        paper.publish(name)
    extract = visits.extract
    with monkeypatch.context() as patch:
        patch.setattr(
            visits, "extract", lambda page, _: 1 / 0 if "odd" in page.url else extract(page)
        )
        report = scrape_url(paper.url)
    assert (report.new, report.failed, report.problem) == (2, 1, "")
    assert scrape_outlet(report.outlet).new == 1
    assert scrape_status(report.outlet).failures == []


@pytest.mark.django_db
def test_the_disqus_key_is_in_no_stored_failure(paper, settings, monkeypatch):
    settings.DISQUS_KEY = "s3cret"
    monkeypatch.setattr(disqus, "API", paper.url + "disqus")
    paper.publish("ferry")
    paper.site["/ferry"] = article_page(after="<script>disqus_shortname = 'gazette'</script>")
    paper.site["/disqus"] = lambda request: Answer(request.target, 500)
    outlet = scrape_url(paper.url).outlet
    assert paper.site.asked("/disqus")[0].query["api_secret"] == "s3cret"
    assert "500" in outlet.pages.get().problem
    assert "s3cret" not in repr([*outlet.pages.values(), *outlet.reports.values()])


@pytest.mark.django_db
def test_an_outlets_tokens_reach_their_platforms_and_no_record(
    paper, new_site, monkeypatch, caplog
):
    caplog.set_level("DEBUG")
    api = new_site()
    monkeypatch.setattr(openweb, "API", api.url + "/export")
    api["/export"] = api["/api/graphql"] = lambda r: Answer(f"{r.target} {r.headers}", 500)
    paper.publish("ferry")
    embed = "<script>spotId='sp_1'; postId='7'; load('//launcher.spot.im/x.js')</script>"
    paper.site["/ferry"] = article_page(after=embed)
    outlet = add_source(paper.url)
    ScrapePlan.objects.update(coral_url=api.url, coral_token="s3cret-1", openweb_token="s3cret-2")
    assert scrape_outlet(outlet).failed == 1
    assert api.asked("/api/graphql")[0].headers["Authorization"] == "Bearer s3cret-1"
    assert api.asked("/export")[0].query["token"] == "s3cret-2"
    to_the_paper = [f"{request.target} {request.headers}" for request in paper.site.requests]
    kept = [*outlet.pages.values(), *outlet.reports.values(), caplog.text, to_the_paper]
    assert "s3cret" not in repr(kept)


@pytest.mark.django_db
@pytest.mark.parametrize("rescrape", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_scrape_killed_at_any_write_and_run_again_ends_the_same(paper, corpus, rescrape):
    comments = paper.publish("ferry", comments=2)
    outlet = add_source(paper.url)
    if rescrape:
        scrape_outlet(outlet)
        outlet.pages.update(due_at=outlet.pages.get().visited_at)
        comments[0] = wordpress_comment(3)
        paper.publish("pier", comments=1)

    def ending(fatal_write):
        writes, killed = count(1), False

        def die(execute, sql, *arguments):
            is_write = sql.startswith(("INSERT", "UPDATE", "DELETE")) and "hostturn" not in sql
            if is_write and next(writes) == fatal_write:
                raise Killed
            return execute(sql, *arguments)

        with transaction.atomic():
            try:
                with connection.execute_wrapper(die):
                    scrape_outlet(outlet, scheduled=True)
            except Killed:
                killed = True
                # A write outside any transaction of the scrape's must not doom the test's own.
                transaction.set_rollback(False)
                scrape_outlet(outlet, scheduled=True)
            result = corpus()
            transaction.set_rollback(True)
        return killed, result

    _, undisturbed = ending(0)
    assert len(undisturbed[1]) == (3 if rescrape else 2)
    for fatal_write in count(1):
        killed, result = ending(fatal_write)
        assert result == undisturbed, f"killed at write {fatal_write}"
        if not killed:
            break
    assert fatal_write > 10


@pytest.mark.django_db(transaction=True)
def test_hosts_are_read_side_by_side_outside_transactions_and_a_dead_one_stops_none(new_paper):
    *papers, dead = new_paper(), new_paper(), new_paper()
    both_are_being_read = threading.Barrier(2, timeout=20)
    for paper in papers:
        paper.publish("ferry")
        paper.site["/ferry"] = lambda request: (both_are_being_read.wait(), article_page())[1]
    dead.site["/robots.txt"] = Answer(status=500)
    outlets = [add_source(paper.url) for paper in (dead, *papers)]
    in_transaction = set()

    # Progress is reported before each request, by the thread that makes it.
    reports = scrape_outlets(outlets, lambda *_: in_transaction.add(connection.in_atomic_block))

    assert [(report.new, bool(report.problem)) for report in reports] == [
        (0, True),
        (1, False),
        (1, False),
    ]
    assert in_transaction == {False}
    assert scrape_status(outlets[0]).last_success is None


@pytest.mark.django_db(transaction=True)
def test_a_cancellation_reaches_the_caller_from_any_thread(new_paper):
    for paper in (new_paper(), new_paper()):
        paper.publish("ferry")
        add_source(paper.url)

    def cancel(stage, done, total):
        if total:
            raise Killed

    with pytest.raises(Killed):
        scrape_outlets(Outlet.objects.all(), cancel)
    assert not Article.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_of_workers_that_share_only_the_database_one_gets_the_turn():
    together = threading.Barrier(6, timeout=20)

    def ask(worker):
        together.wait()
        try:
            return DatabaseRateLimiter().acquire("gazette.test", 100)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, range(6))).count(0) == 1
    DatabaseRateLimiter().block("gazette.test", 1)
    assert 50 < DatabaseRateLimiter().acquire("gazette.test", 100) <= 100
    DatabaseRateLimiter().block("gazette.test", 1000)
    assert DatabaseRateLimiter().acquire("gazette.test", 100) > 900
    assert DatabaseRateLimiter().acquire("other.test", 100) == 0
