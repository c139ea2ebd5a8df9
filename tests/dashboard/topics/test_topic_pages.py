import networkx
import pytest
from django.urls import reverse

from tests.dashboard.covered import cover, download, words_on
from tests.dashboard.labelled import filled_form
from tests.subjects import SUBJECTS, publish
from topicsite.analysis.models.topics import StopWord, TopicSnapshot
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.labels import rename_topic
from topicsite.jobs.models import Job
from topicsite.queries.topics import topic_coverage


@pytest.fixture
def news(db):
    return cover()


def test_the_list_states_shares_of_the_analysed_articles_and_downloads_them(admin_client, news):
    publish("Ledger", farm=5)

    rows = download(admin_client, reverse("topics:index"), "topics")

    assert [(row["articles"], row["of_articles"], row["comments"]) for row in rows] == [
        (15, 32, 0),
        (9, 32, 0),
        (8, 32, 6),
    ]
    assert "Shares are of 32 analysed articles" in words_on(admin_client.get("/topics/"))


def test_a_topic_that_gains_in_the_last_days_is_rising(news):
    [trend] = topic_coverage(Scope()).rising

    assert (trend.topic, trend.earlier_share, trend.recent_share) == (news.school, 2 / 26, 1)


def test_an_empty_site_says_what_to_do(admin_client):
    for name in ("topics:index", "topics:drawing", "compare:index", "compare:outlets"):
        assert "outlets" in words_on(admin_client.get(reverse(name)))
    publish("Ledger", farm=2)
    assert "not been analysed yet" in words_on(admin_client.get(reverse("topics:index")))


def test_a_topics_page_gives_its_share_by_outlet_and_its_articles(admin_client, news):
    url = reverse("topics:detail", args=[news.ferry.pk])
    lantern = news.lantern[0].outlet_id

    first = download(admin_client, url, "share-by-outlet")[0]

    assert (first["outlet"], first["articles"], first["of_articles"]) == ("Lantern", 3, 10)
    assert len(download(admin_client, url, "articles", outlet=lantern)) == 3
    assert "of 32 articles in all" in words_on(admin_client.get(url))
    assert "No articles on this topic" in words_on(admin_client.get(url, {"from": "2030-01-01"}))


def test_only_staff_rename_a_topic_and_the_name_stays_text(
    admin_client, client, django_user_model, news
):
    url, name = reverse("topics:rename", args=[news.ferry.pk]), "<i>Boats</i>"
    client.force_login(django_user_model.objects.create_user("reader"))

    assert client.post(url, {"name": name}).status_code == 403
    assert admin_client.post(url, {"name": "x" * 121}).status_code == 400
    assert name in words_on(admin_client.post(url, {"name": name}, follow=True))
    assert name in words_on(client.get(reverse("topics:index")))


def test_a_topic_is_not_called_by_words_that_it_lacks_in_the_days_shown(admin_client, news):
    def names():
        ledger, lantern = news.ledger[0].outlet_id, news.lantern[0].outlet_id
        listed = download(admin_client, reverse("topics:index"), "topics")
        pair = reverse("compare:pair", args=[ledger, lantern])
        page = admin_client.get(reverse("topics:detail", args=[news.bank.pk]))
        compared = download(admin_client, pair, "differences")
        assert listed[0]["topic"] in words_on(admin_client.get(reverse("topics:index")))
        [in_pair] = [row["topic"] for row in compared if row["articles"] == 8]
        return {listed[0]["topic"], in_pair, page.context["name"]}

    snapshots = TopicSnapshot.objects.filter(topic=news.bank)
    snapshots.update(phrases=["vault", *news.bank.words])
    assert names() == {str(news.bank)}
    snapshots.update(phrases=["vault", "heist", "gold", news.bank.words[0]])
    assert names() == {"vault, heist, gold"}
    rename_topic(news.bank, "Money")
    assert names() == {"Money"}


def test_saving_stop_words_asks_for_an_analysis_and_changes_the_graph_at_once(admin_client, news):
    admin_client.post(reverse("topics:stop_words"), {"words": "Harbour\r\npier, harbour"})

    shown = {row["word"] for row in download(admin_client, reverse("topics:drawing"), "words")}

    assert [str(word) for word in StopWord.objects.all()] == ["harbour", "pier"]
    assert Job.objects.filter(kind="analyze").exists()
    assert set(SUBJECTS["ferry"].split()) - shown == {"harbour", "pier"}


def test_two_editors_who_save_stop_words_in_turn_keep_each_others_changes(admin_client):
    StopWord.objects.bulk_create(StopWord(word=word) for word in ("bank", "pier", "quay"))
    address, form = filled_form(admin_client, reverse("topics:stop_words"))

    admin_client.post(address, form | {"words": "bank quay ferry"})
    admin_client.post(address, form | {"words": "bank pier school"})

    assert [str(word) for word in StopWord.objects.all()] == ["bank", "ferry", "school"]


def test_refused_stop_words_stay_in_the_form(admin_client):
    typed = "ferry " + "x" * 61
    response = admin_client.post(reverse("topics:stop_words"), {"words": typed})

    assert "at most 60 characters" in response.text
    assert f"{typed}</textarea>" in response.text


@pytest.mark.parametrize("settings_query", [{}, {"method": "cpm", "k": 3}, {"weights": "raw"}])
def test_the_graphml_holds_the_words_that_are_drawn(admin_client, news, settings_query):
    url = reverse("topics:drawing")
    drawn = admin_client.get(url, settings_query).context["drawing"]
    file = admin_client.get(url, {**settings_query, "download": "word-graph.graphml"})

    graph = networkx.parse_graphml(file.text)

    assert [label for _, label in graph.nodes(data="label")] == [word.word for word in drawn.words]
    assert (len(graph), graph.number_of_edges()) == (36, len(drawn.links))


def test_a_word_leads_to_the_articles_that_use_it(admin_client, news):
    using = [a for a in news.gazette if "teacher" in f"{a.title} {a.text}"]

    rows = download(admin_client, reverse("topics:word"), "articles", word="teacher")

    assert {row["id"] for row in rows} == {article.source_id for article in using}
    assert admin_client.get(reverse("topics:word"), {"word": "zebra"}).status_code == 400
    assert admin_client.get(reverse("topics:graph"), {"nodes": "verbs"}).status_code == 400
