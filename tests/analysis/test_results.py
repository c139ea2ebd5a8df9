from datetime import date, timedelta

import pytest
from django.db.models import F

import topicsite
from models_core.wordgraph.settings import Settings
from tests import factories
from tests.dashboard.covered import cover
from tests.subjects import find_topics_now, publish
from tests.workers import run_pending
from topicsite.analysis import results
from topicsite.analysis.comparison import coverage_scores
from topicsite.analysis.models.results import StoredResult
from topicsite.analysis.results import JOB_KIND, Result
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes import fit
from topicsite.analysis.topics.word_graphs import MOST_ARTICLES, graph_drawing
from topicsite.corpus.models import Article
from topicsite.jobs.models import Job
from topicsite.jobs.queue import enqueue
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db


def thread(source_id, size):
    comments = [factories.comment(f"c{n}", f"{factories.QUOTING} {n}") for n in range(size)]
    return factories.store(factories.article(source_id, comments))


def analyse_and_prepare():
    """Gives the keys of the results that were computed."""
    before = set(StoredResult.objects.values_list("pk", "made"))
    enqueue("analyze")
    run_pending()
    return {key for key, _ in set(StoredResult.objects.values_list("pk", "made")) - before}


@pytest.mark.parametrize("limit", ["MOST_RESULTS", "MOST_BYTES"])
def test_only_the_latest_results_are_kept(monkeypatch, limit):
    asked = [coverage_scores(Scope(story=number)) for number in range(6)]
    asked[0].refresh()
    size = StoredResult.objects.get().size
    monkeypatch.setattr(results, limit, 3 if limit == "MOST_RESULTS" else 3 * size)
    for result in asked:
        result.refresh()
    assert [result.is_due() for result in asked] == [True] * 3 + [False] * 3


def test_a_job_computes_the_result_that_was_asked_for_and_leaves_few_rows():
    news = cover()
    outlets = news.ledger[0].outlet_id, news.lantern[0].outlet_id
    asked = [
        graph_drawing(Scope(outlets, date(2026, 3, day)), Settings(method="cpm", intensity=0.5), 50)
        for day in (1, 2, 30)
    ]
    for result in asked:
        result.enqueue()
    run_pending()
    assert [result.is_due() for result in asked] == [False] * 3
    assert asked[0].current().words
    with pytest.raises(UserError, match="no analysed articles"):
        asked[2].current()
    assert Job.objects.count() == 1


def test_a_value_of_another_shape_is_computed_again():
    cover()
    (scores := coverage_scores(Scope())).refresh()
    (drawing := graph_drawing(Scope(), Settings(), 50)).refresh()
    other = StoredResult.objects.get(pk=drawing.key).value
    StoredResult.objects.filter(pk=scores.key).update(value=other)
    assert scores.latest() == (None, False)
    scores.refresh()
    assert len(scores.current().scores) == 3


def test_articles_of_other_months_leave_a_graph_up_to_date():
    publish("Ledger", date(2025, 1, 5), ferry=200, bank=200)
    publish("Ledger", date(2026, 3, 5), ferry=200, bank=200)
    find_topics_now()
    old, new = (
        graph_drawing(Scope(start=date(year, 1, 1), end=date(year, 12, 31)), Settings(), 50)
        for year in (2025, 2026)
    )
    old.refresh()
    new.refresh()
    publish("Ledger", date(2026, 3, 6), school=1)
    find_topics_now()
    assert (old.is_due(), new.is_due()) == (False, True)


def test_an_analysis_prepares_the_usual_views_and_then_only_those_that_changed():
    cover()
    first = thread("first", 6)
    prepared = analyse_and_prepare()
    topic = Article.objects.values_list("main_topic__topic", flat=True).get(pk=first.pk)
    scopes = [Scope().latest(fit.DEFAULT_DAYS), Scope(topic=topic)]
    usual = [*map(fit.comment_themes, scopes), coverage_scores(Scope())]
    usual.append(graph_drawing(Scope().recent(), Settings(), MOST_ARTICLES))

    assert prepared >= {result.key for result in usual}
    assert fit.comment_themes(Scope(article=first.pk)).key not in prepared
    assert analyse_and_prepare() == set()
    thread("first", 7)
    again = analyse_and_prepare()
    assert [result.key in again for result in usual] == [True, True, False, False]


def test_a_large_set_is_prepared_again_once_it_has_changed_by_a_tenth(monkeypatch):
    monkeypatch.setattr(fit, "_QUICK_TO_FIT", 5)
    thread("long", 20)
    key = fit.comment_themes(Scope().latest(fit.DEFAULT_DAYS)).key
    prepared = []
    for size in (20, 21, 23):
        thread("long", size)
        prepared.append(key in analyse_and_prepare())
    assert prepared == [True, False, True]


def test_a_set_too_large_to_count_is_prepared_once_a_day(monkeypatch):
    monkeypatch.setattr("topicsite.analysis.themes.comments.MOST_WATCHED", 0)
    thread("long", 5)
    key = fit.comment_themes(Scope().latest(fit.DEFAULT_DAYS)).key
    assert key in analyse_and_prepare()
    thread("long", 10)
    assert key not in analyse_and_prepare()
    StoredResult.objects.update(made=F("made") - timedelta(days=1))
    assert key in analyse_and_prepare()


def test_what_a_visitor_asks_for_goes_before_the_views_that_are_being_prepared(monkeypatch):
    cover()
    enqueue("prepare_results")
    refresh, asked, order = Result.refresh, coverage_scores(Scope(story=1)), []

    def refresh_while_a_visitor_asks(result, guard):
        if not order:
            asked.enqueue()
        order.append(result)
        refresh(result, guard)

    monkeypatch.setattr(Result, "refresh", refresh_while_a_visitor_asks)
    run_pending()
    assert order.index(asked) == 1 < len(order) - 1
    assert not Job.objects.active().filter(kind=JOB_KIND).exists()


def test_a_result_is_outdated_by_its_own_version_and_not_by_a_release(monkeypatch):
    cover()
    (scores := coverage_scores(Scope())).refresh()
    for module in (topicsite, results):
        monkeypatch.setattr(module, "__version__", "99.0", raising=False)
    assert not scores.is_due()
    monkeypatch.setattr(coverage_scores, "version", coverage_scores.version + 1)
    assert scores.is_due()
