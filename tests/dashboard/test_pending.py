"""Requests for results that are not ready. Here no job runs unless the test runs it."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from threading import Semaphore

import lxml.html
import pytest
from django.db import connection
from django.utils import timezone

from tests.dashboard.covered import cover, download, words_on
from tests.dashboard.labelled import filled_form, parsed
from tests.subjects import find_topics_now, publish
from tests.workers import run_pending, workers_in_threads
from topicsite.analysis.comparison import coverage_scores
from topicsite.analysis.models.results import StoredResult
from topicsite.analysis.models.topics import PinnedComparison
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics import word_graphs
from topicsite.dashboard import pending
from topicsite.jobs.models import Job

DRAWING = "/topics/graph/drawing/"
FRAGMENT = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def views_worker(monkeypatch):
    monkeypatch.setattr(pending, "PAGE_SECONDS", 0)


@pytest.fixture
def news(db):
    news = cover()
    news.pair = f"/compare/{news.ledger[0].outlet_id}/{news.lantern[0].outlet_id}/"
    return news


def notice_on(response):
    [notice] = lxml.html.fromstring(response.text).cssselect(".pending")
    return notice


def poll(client, response):
    """Does what htmx does with the notice in a response."""
    notice = notice_on(response)
    headers = FRAGMENT | {"HX-Trigger": notice.get("id")}
    if address := notice.get("hx-post"):
        return client.post(address, json.loads(notice.get("hx-vals")), headers=headers)
    return client.get(notice.get("hx-get"), headers=headers)


def test_each_fragment_shows_progress_until_its_jobs_have_run(admin_client, news):
    coverage_scores(Scope()).refresh()
    own = f"/compare/outlets/{news.gazette[0].outlet_id}/topics/"
    for address in (DRAWING, own, f"{news.pair}words/", "/compare/?measure=overlapping"):
        first = admin_client.get(address, headers=FRAGMENT)
        again = poll(admin_client, first)
        assert (first.status_code, again.status_code) == (202, 202)
        run_pending()
        assert parsed(poll(admin_client, again)).cssselect("section h2")


def test_a_page_reloads_when_its_result_is_ready(admin_client, news):
    waiting = admin_client.get(news.pair)
    assert "HX-Refresh" not in poll(admin_client, waiting)
    run_pending()
    assert poll(admin_client, waiting)["HX-Refresh"] == "true"
    assert "similarity of coverage" in words_on(admin_client.get(news.pair))


def test_a_pin_is_made_when_its_word_graphs_are_ready(admin_client, news):
    coverage_scores(Scope()).refresh()
    address, form = filled_form(admin_client, "/compare/")
    waiting = admin_client.post(address, form | {"title": 'A "pin"'})
    assert "0 of 3" in notice_on(waiting).text_content()
    run_pending()
    done = poll(admin_client, waiting)
    assert str(PinnedComparison.objects.get(title='A "pin"').pk) in done["HX-Redirect"]


def test_an_outdated_graph_stays_on_show_until_the_new_one_is_ready(admin_client, news):
    admin_client.get(DRAWING)
    run_pending()
    publish("Ledger", farm=5)
    find_topics_now()

    outdated = admin_client.get(DRAWING, headers=FRAGMENT)
    assert "out of date" in words_on(outdated)
    assert "in 32 articles" in words_on(outdated)
    assert poll(admin_client, outdated)["HX-Retarget"] == "this"
    run_pending()
    assert "in 37 articles" in words_on(fresh := poll(admin_client, outdated))
    assert not parsed(fresh).cssselect(".pending")


def test_a_refusal_is_shown_and_not_tried_again(admin_client, news, monkeypatch):
    waiting = admin_client.get(DRAWING, headers=FRAGMENT)
    monkeypatch.setattr(word_graphs, "MOST_ARTICLES", 5)
    run_pending()
    answer = poll(admin_client, waiting)
    assert "at most 5 articles" in answer.text
    assert "hx-get" not in answer.text
    assert admin_client.get(DRAWING, {"download": "words.csv"}).status_code == 400
    assert not Job.objects.active().exists()


def test_a_crash_is_shown_and_tried_again_only_after_a_pause(admin_client, news, monkeypatch):
    monkeypatch.setattr(word_graphs, "load_tokens", None)
    waiting = admin_client.get(DRAWING, headers=FRAGMENT)
    run_pending()
    failed = notice_on(poll(admin_client, waiting))
    assert "unexpected TypeError" in failed.text_content()
    assert not failed.get("hx-get")
    assert not Job.objects.active().exists()
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    admin_client.get(DRAWING)
    assert Job.objects.active().count() == 1


def test_without_a_worker_pages_and_programs_are_told_so(admin_client, news):
    waiting = admin_client.get("/compare/", headers=FRAGMENT)
    assert "No worker" not in waiting.text  # It may be starting.
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    answer = admin_client.get("/api/comparison")
    assert "No worker is running" in poll(admin_client, waiting).text
    assert "No worker is running" in answer.json()["detail"]
    assert (answer.status_code, answer["Retry-After"]) == (503, "10")


def test_anonymous_visitors_queue_a_bounded_amount_and_leave_room_for_users(
    client, admin_client, news, settings
):
    settings.PUBLIC = True
    for day in range(1, 20):
        assert client.get(DRAWING, {"from": f"2026-02-{day:02}"}).status_code == 202
    assert Job.objects.count() == pending.MOST_JOBS_ANONYMOUS
    admin_client.get(DRAWING)
    assert Job.objects.count() == pending.MOST_JOBS_ANONYMOUS + 1


@pytest.mark.django_db(transaction=True)
def test_a_program_gets_its_answer_from_a_worker_in_one_request(admin_client, news, monkeypatch):
    monkeypatch.setattr(pending, "MOST_JOBS", 2)  # So that it takes two rounds.
    with workers_in_threads(["views"]):
        assert admin_client.get("/api/comparison?measure=words").json()["count"] == 3
        assert len(download(admin_client, DRAWING, "words")) == 36


def test_a_program_is_asked_to_come_back_when_it_cannot_wait(admin_client, news, monkeypatch):
    monkeypatch.setattr(pending, "DOWNLOAD_SECONDS", 0.1)
    late = admin_client.get(DRAWING, {"download": "whole-graph.graphml"})
    monkeypatch.setattr(pending, "_waiting_threads", Semaphore(0))
    crowded = admin_client.get("/api/comparison")
    assert [(r.status_code, r["Retry-After"]) for r in (late, crowded)] == [
        (503, "10"),
        (429, "10"),
    ]
    run_pending()
    assert "<graphml" in admin_client.get(DRAWING, {"download": "whole-graph.graphml"}).text


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has a single writer.")
@pytest.mark.django_db(transaction=True)
def test_a_page_answers_while_another_process_holds_the_database(admin_client, news):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("BEGIN IMMEDIATE")
        waiting = admin_client.get(DRAWING, headers=FRAGMENT)
    assert not Job.objects.exists()
    poll(admin_client, waiting)
    run_pending()
    assert StoredResult.objects.exists()
