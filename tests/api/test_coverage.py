import pytest

from tests.factories import analyze
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.storing.articles import store_articles
from topicsite.demo.sample import sample_outlets


@pytest.mark.django_db
def test_topics_stories_and_pairs_lead_to_the_articles_that_they_count(admin_client):
    for outlet in sample_outlets(held_back=True):
        store_articles(outlet_named(outlet.name), outlet.articles)
    analyze()

    def get(path):
        return admin_client.get(f"/api/{path}").json()

    topic, story = get("topics")["items"][0], get("stories?limit=1")["items"][0]
    assert get(f"articles?topic={topic['pk']}")["count"] == topic["articles"] > 1
    assert get(f"articles?story={story['pk']}")["count"] == story["article_count"] > 1
    sizes = {outlet["name"]: outlet["article_count"] for outlet in get("outlets")["items"]}
    pairs = get("comparison")["items"]
    assert len(pairs) == 6
    assert all(sizes[pair["outlet"]] == pair["articles"] for pair in pairs)
    assert 0 <= pairs[0]["similarity"] <= pairs[-1]["similarity"] <= 1
