from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests import factories
from tests.story_texts import CHESS, FIRE, MORNING, OTTERS, store_report
from topicsite.analysis.changes import changed_days, day_digests
from topicsite.corpus.models import Article, Outlet

pytestmark = pytest.mark.django_db
TODAY, LATER = MORNING.date(), MORNING + timedelta(days=3)


def test_a_day_changes_with_its_articles_and_not_with_their_comments():
    def changed_by(change):
        before = day_digests()
        change()
        return changed_days(day_digests(), before)

    assert changed_by(lambda: store_report("a.example", FIRE[0])) == [TODAY]
    assert changed_by(lambda: store_report("a.example", OTTERS, id="x")) == [TODAY]
    remark = [factories.comment()]
    assert changed_by(lambda: store_report("a.example", FIRE[0], comments=remark)) == []
    assert changed_by(lambda: store_report("a.example", CHESS[0], id="x")) == [TODAY]
    moved = changed_by(lambda: store_report("a.example", CHESS[0], LATER, id="x"))
    assert moved == [LATER.date(), TODAY]
    chess, other = Article.objects.filter(source_id="x"), Outlet.objects.create(name="b.example")
    assert changed_by(lambda: chess.update(outlet=other)) == [LATER.date()]
    assert changed_by(chess.delete) == [LATER.date()]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's plan")
def test_the_digests_come_from_an_index_alone():
    with CaptureQueriesContext(connection) as queries:
        day_digests()
    [query] = queries
    plan = connection.connection.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall()
    assert [step[-1].partition("USING ")[2] for step in plan] == ["COVERING INDEX article_changes"]
