import json

import pytest

from tests.factories import article, comment, store
from topicsite.analysis.linking.corrections import correct
from topicsite.corpus.search import Query
from topicsite.dashboard.search import snippet

pytestmark = pytest.mark.django_db


@pytest.fixture
def stored():
    stored = store(article(comments=[comment(), comment("c2", "<b>Lighthouses</b> for cyclists")]))
    store(article("a2"), "post.example")
    correct(stored.comments.get(source_id="c1"), "specific", stored.sentences.first(), None)
    return stored


def shown(response):
    return [result.source_id for result, _ in response.context["results"]]


def test_results_follow_the_filters_and_the_download_holds_the_same(admin_client, stored):
    assert len(shown(admin_client.get("/search/?q=cyclists"))) == 2
    assert shown(admin_client.get(f"/search/?q=cyclists&outlet={stored.outlet_id}")) == ["a1"]
    path = "/search/?q=cyclists&label=specific"
    assert shown(admin_client.get(path)) == ["c1"]
    file = admin_client.get(path + "&download=comments.json")
    assert [row["id"] for row in json.loads(file.getvalue())] == ["c1"]


def test_comments_are_shown_when_only_they_match_and_their_markup_stays_text(admin_client, stored):
    page = admin_client.get("/search/?q=lighthouses").text
    assert "&lt;b&gt;<mark>Lighthouses</mark>&lt;/b&gt;" in page


def test_a_snippet_starts_near_the_match_in_a_long_text():
    pieces = snippet(
        "filler " * 200 + "two ferries sailed " + "filler " * 200, Query.parse("ferr*")
    )
    assert [piece.text for piece in pieces if piece.is_match] == ["ferries"]
    assert len(pieces[0].text) < 100
