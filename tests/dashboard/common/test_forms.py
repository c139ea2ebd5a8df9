import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.http import QueryDict

from tests import factories
from topicsite.analysis.scope import FEWEST_ARTICLES, Scope
from topicsite.dashboard.common.forms import FullScopeForm, requested_scope
from topicsite.support.errors import UserError


def publish(*days):
    for number, day in enumerate(days):
        factories.store(factories.article(f"a{number}", title=f"No. {number}", published=day))


def test_the_default_range_is_the_last_days_of_an_old_archive(rf, db):
    publish(date(2019, 1, 1), *[date(2020, 3, 31)] * FEWEST_ARTICLES)
    scope = requested_scope(rf.get("/"), default_days=7)
    assert (scope.start, scope.end) == (date(2020, 3, 25), date(2020, 3, 31))


def test_one_undated_or_future_article_does_not_empty_the_default_range(rf, db):
    publish(date(2020, 3, 1), date(2020, 3, 2), None, date.today() + timedelta(days=900))
    assert requested_scope(rf.get("/"), default_days=7).articles().count() == 3


def test_empty_dates_mean_all_dates(rf):
    assert requested_scope(rf.get("/?from=&to="), default_days=7) == Scope()


@pytest.mark.parametrize("scope", [Scope(), Scope((2, 5), date(2026, 3, 1), date(2026, 3, 9))])
def test_a_scope_survives_its_own_query_string(rf, scope):
    assert requested_scope(rf.get(f"/?{scope.query}"), default_days=7) == scope


def test_a_scope_with_every_limit_survives_json_and_its_query_string(db):
    scope = Scope((5, 2), date(2026, 3, 1), None, topic=0, story=3, article=4)
    assert Scope.from_json(json.loads(json.dumps(scope.to_json()))) == scope
    assert FullScopeForm.read(QueryDict(scope.query)).scope() == scope
    assert len({scope, replace(scope, outlets=(2, 5, 5))}) == 1


def test_dates_in_the_wrong_order_are_swapped(rf):
    scope = requested_scope(rf.get("/?from=2026-03-09&to=2026-03-01"))
    assert (scope.start.day, scope.end.day) == (1, 9)


@pytest.mark.parametrize("query", ["from=yesterday", "to=2026-02-30", "outlet=-1", "outlet=²"])
def test_a_value_that_cannot_be_meant_is_refused(rf, query):
    with pytest.raises(UserError, match=query.split("=")[0]):
        requested_scope(rf.get(f"/?{query}"))
