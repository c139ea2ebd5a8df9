import networkx
import pytest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import strip_tags

from tests.dashboard.covered import cover, download, words_on
from tests.dashboard.labelled import filled_form
from tests.subjects import SUBJECTS, find_topics_now, publish
from topicsite.analysis.models.topics import StopWord, Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.curation import rename_topic
from topicsite.corpus.models import Article
from topicsite.dashboard.topics import graph_views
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


def test_a_small_topics_rise_is_not_rounded_away(news):
    [trend] = topic_coverage(Scope()).rising
    trend.earlier_share, trend.recent_share = 0.006, 0.014

    shown = render_to_string("topics/rising.html", {"rising": [trend]})

    assert "From 0.6% to 1.4% of articles" in strip_tags(shown)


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


def test_the_download_by_outlet_has_those_that_the_chart_leaves_out(
    admin_client, news, monkeypatch
):
    monkeypatch.setattr("topicsite.dashboard.topics.views.SHOWN_OUTLETS", 2)
    url = reverse("topics:detail", args=[news.ferry.pk])

    assert "the 2 outlets with most articles" in words_on(admin_client.get(url))
    assert len({row["outlet"] for row in download(admin_client, url, "share-by-outlet")}) == 4


def test_only_staff_rename_a_topic_and_the_name_stays_text(
    admin_client, client, django_user_model, news
):
    url, name = reverse("topics:rename", args=[news.ferry.pk]), "<i>Boats</i>"
    client.force_login(django_user_model.objects.create_user("reader"))

    assert client.post(url, {"name": name}).status_code == 403
    assert admin_client.post(url, {"name": "x" * 121}).status_code == 400
    assert name in words_on(admin_client.post(url, {"name": name}, follow=True))
    assert name in words_on(client.get(reverse("topics:index")))


def test_a_topic_has_one_name_in_lists_menus_downloads_and_the_api(admin_client, news):
    def names():
        listed = download(admin_client, reverse("topics:index"), "topics")[0]
        page = reverse("topics:detail", args=[news.bank.pk])
        [article, *_] = download(admin_client, page, "articles")
        [from_api, *_] = admin_client.get("/api/articles", {"topic": news.bank.pk}).json()["items"]
        assert listed["topic"] == article["topic"] == from_api["topic"] == news.bank.pk
        for address in (page, reverse("topics:index"), reverse("articles:index")):
            assert listed["topic_name"] in words_on(admin_client.get(address))
        return {listed["topic_name"], article["topic_name"], from_api["topic_name"]}

    assert names() == {str(news.bank)}
    rename_topic(news.bank, "Money")
    assert names() == {"Money"}


def test_staff_merge_hide_and_define_topics_and_undo_each(admin_client, news):
    def sizes():
        return [trend.articles for trend in topic_coverage(Scope()).trends]

    def edit(topic, action, **more):
        url = reverse("topics:edit", args=[topic.pk])
        return admin_client.post(url, {"action": action, **more}, follow=True)

    page = edit(news.school, "merge", into=news.ferry.pk)
    assert f"Includes {news.school}" in words_on(page)
    edit(news.bank, "hide")
    assert sizes() == [17]
    edits = reverse("topics:edits")
    refused = admin_client.post(edits, {"name": "Piers", "query": "(pier"})
    assert (refused.status_code, 'value="Piers"' in refused.text) == (400, True)
    admin_client.post(edits, {"name": "Piers", "query": "pier"})
    assert len(sizes()) == 2
    assert all(word in words_on(admin_client.get(edits)) for word in ("Separate", "Show again"))

    edit(Topic.objects.get(name="Piers"), "remove")
    edit(news.bank, "show")
    edit(news.school, "separate")
    assert sizes() == [15, 9, 8]
    assert edit(news.bank, "remove").status_code == 400


def test_a_narrower_topics_count_opens_its_articles(admin_client, news):
    url, outlet = reverse("topics:detail", args=[news.ferry.pk]), news.lantern[0].outlet_id
    admin_client.post(
        reverse("topics:edit", args=[news.bank.pk]), {"action": "merge", "into": news.ferry.pk}
    )

    rows = download(admin_client, url, "subtopics", outlet=outlet)

    assert len(rows) == 2
    for row in rows:
        listed = download(admin_client, url, "articles", outlet=outlet, subtopic=row["subtopic"])
        assert len(listed) == row["articles"]
    assert admin_client.get(reverse("topics:index")).text.count("subtopic=") == 2


def test_undated_articles_count_in_shares_but_make_nothing_rise(admin_client, news):
    imported_today = publish("Ledger", None, ferry=30)
    find_topics_now()

    coverage = topic_coverage(Scope())
    page = admin_client.get(reverse("topics:detail", args=[news.ferry.pk]))

    assert (coverage.articles, coverage.undated) == (62, len(imported_today))
    assert [trend.topic for trend in coverage.rising] == [news.school]
    assert "leave out 30 articles without a date" in words_on(page)
    Article.objects.exclude(published=None).delete()
    assert not topic_coverage(Scope()).rising
    assert admin_client.get(reverse("topics:detail", args=[news.ferry.pk])).status_code == 200


def test_saving_stop_words_asks_for_an_analysis_and_changes_the_graph_at_once(admin_client, news):
    admin_client.post(reverse("topics:stop_words"), {"words": "Harbour\r\npier, harbour"})

    shown = {row["word"] for row in download(admin_client, reverse("topics:drawing"), "words")}

    assert [str(word) for word in StopWord.objects.all()] == ["harbour", "pier"]
    assert Job.objects.filter(kind="analyze").exists()
    assert set(SUBJECTS["ferry"].split()) - shown == {"harbour", "pier"}


def test_two_editors_who_save_stop_words_in_turn_keep_each_others_changes(admin_client):
    StopWord.objects.bulk_create(StopWord(word=word) for word in ("bank", "pier", "quay"))
    address, form = filled_form(admin_client, reverse("topics:stop_words"))

    admin_client.post(address, form | {"words": "bank\nquay\nferry"})
    admin_client.post(address, form | {"words": "bank\npier\nschool"})

    assert [str(word) for word in StopWord.objects.all()] == ["bank", "ferry", "school"]


def test_refused_stop_words_stay_in_the_form(admin_client):
    typed = "ferry, " + "x" * 61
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


def test_a_words_count_is_that_of_its_list_and_of_its_download(admin_client):
    using = [a for a in publish("Ledger", ferry=40, bank=5) if "pier" in f"{a.title} {a.text}"]
    find_topics_now()

    panel = admin_client.get(reverse("topics:word"), {"word": "pier", "page": 2})

    assert f"In {len(using)} of the graph’s 45" in words_on(panel)
    assert len(panel.context["page"]) == len(using) - 20
    assert len(download(admin_client, reverse("topics:word"), "articles", word="pier")) == len(
        using
    )


def test_a_visitor_gets_the_graph_of_a_sample_and_not_the_whole(
    client, settings, monkeypatch, news
):
    settings.PUBLIC = True
    monkeypatch.setattr(graph_views, "MOST_ARTICLES_ANONYMOUS", 20)
    url = reverse("topics:drawing")

    assert "a sample of 20 of 32 articles" in words_on(client.get(url))
    assert client.get(url, {"download": "whole-graph.graphml"}).status_code == 302
