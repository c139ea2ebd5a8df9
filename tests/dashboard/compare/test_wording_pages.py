import json

import pytest

from tests import factories
from tests.dashboard.covered import download, words_on
from tests.dashboard.labelled import parsed
from tests.subjects import find_topics_now, publish, text_on
from topicsite.analysis import wording
from topicsite.analysis.models.topics import ArticleTopic, Topic
from topicsite.corpus.models import Outlet
from topicsite.corpus.storing.outlets import save_group

PHRASES = {"Ledger": "fare dodgers", "Herald": "fare dodger", "Lantern": "free riders"}


@pytest.fixture
def sides(db):
    """A group of two outlets with twelve articles on the ferry each, and one outlet with 24."""
    for name, phrase in PHRASES.items():
        publish(name, bank=6)
        for number in range(24 if name == "Lantern" else 12):
            title, text = text_on("ferry", f"{name} {number}").split("\n")
            own = f"{name[:2]}{number}"
            text = f"On <b>boat</b> {own}, {phrase}, at {own}. {text.replace(' and the', ',')}"
            factories.store(factories.article(f"f{number}", title=title, text=text), name)
    find_topics_now()
    ids = dict(Outlet.objects.values_list("name", "pk"))
    return f"g{save_group('Coast', [ids['Ledger'], ids['Herald']]).pk}", ids["Lantern"]


def test_the_page_the_download_and_the_api_agree(admin_client, sides):
    url = "/compare/{}/{}/wording/".format(*sides)
    rows = download(admin_client, url, "wording", q="boat")
    answer = admin_client.get("/api/wording", {"first": sides[0], "q": "boat"}).json()
    first = {row["side"]: row for row in reversed(rows)}
    page = admin_client.get(url, {"q": "boat"})

    assert first["Coast"]["phrase"].startswith("fare dodger")
    assert [first["Coast"][key] for key in ("articles", "outlets", "other_articles")] == [24, 2, 0]
    assert ["free riders" in each for each in first["Lantern"]["examples"]] == [True, True]
    assert [row["z"] for row in answer["phrases"]] == [row["z"] for row in rows]
    assert [side["of_articles"] for side in answer["sides"]] == [36, 30]
    assert "24 of 24 articles, in 2 outlets" in words_on(page)
    assert "<b>boat" not in page.text


def test_each_count_opens_its_rows_also_of_a_sample(admin_client, sides, monkeypatch):
    monkeypatch.setattr(wording, "MOST_ARTICLES", 10)
    topic = Topic.objects.create(name="Ferry")
    ArticleTopic.objects.filter(article__text__contains="boat").update(topic=topic)
    page = admin_client.get("/compare/{}/{}/wording/".format(*sides), {"topic": topic.pk})
    links = parsed(page).cssselect(".wording .meta a")

    assert "Counts are of 10:" in words_on(page)
    assert links
    for link in links:
        address = link.get("href")
        rows = json.loads(admin_client.get(f"{address}&download=sentences.json").getvalue())
        assert len({(row["outlet"], row["url"]) for row in rows}) == int(link.text.split()[0])
        assert f"{len(rows)} of 10 articles" in words_on(admin_client.get(address))


def test_a_subject_without_articles_or_a_faulty_search_gets_a_sentence(admin_client, sides):
    url = "/compare/{}/{}/wording/".format(*sides)
    assert "Both sides need articles" in words_on(admin_client.get(url, {"q": "zeppelin"}))
    assert admin_client.get(url, {"q": "(boat"}).status_code == 400
    assert admin_client.get("/api/wording", {"first": "Coast"}).status_code == 422
