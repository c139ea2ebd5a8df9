from datetime import date

import pytest

from tests import factories
from tests.subjects import find_topics_now, publish, text_on, topic_of
from topicsite.analysis.models.topics import ArticleTopic, Topic, TopicPeriod
from topicsite.analysis.topics import fit
from topicsite.analysis.topics.labels import edit_stop_words, rename_topic
from topicsite.corpus.models import Article
from topicsite.support.progress import silent

pytestmark = pytest.mark.django_db


@pytest.fixture
def articles():
    stored = publish("Ledger", ferry=6, school=6)
    find_topics_now()
    return stored


def test_a_topic_keeps_its_row_name_and_colour_as_days_arrive(articles):
    ferry = topic_of(articles[0])
    rename_topic(ferry, "Boats")

    bank, *_, late_ferry = publish("Lantern", date(2026, 3, 9), bank=12, ferry=1)
    find_topics_now()

    again = topic_of(late_ferry)
    assert (again.pk, str(again), again.colour) == (ferry.pk, "Boats", ferry.colour)
    assert topic_of(bank) != ferry
    assert len(set(Topic.objects.values_list("colour"))) == 3


def test_a_named_topic_outlasts_its_articles_and_is_recognised_when_it_returns(articles):
    ferry = topic_of(articles[0])
    rename_topic(ferry, "Boats")

    Article.objects.all().delete()
    find_topics_now()
    assert list(Topic.objects.all()) == [ferry]

    returned = publish("Ledger", date(2026, 8, 1), ferry=4, farm=4)
    find_topics_now()
    assert str(topic_of(returned[0])) == "Boats"


def test_nothing_shows_before_publishing_and_changes_meanwhile_are_respected(articles):
    ferry = topic_of(articles[0])
    Article.objects.filter(main_topic__topic=ferry).delete()
    new = publish("Ledger", bank=6)

    publish_results = fit.prepare(silent)
    assert ArticleTopic.objects.count() == 6
    rename_topic(ferry, "Boats")
    new[0].delete()
    publish_results()

    assert ArticleTopic.objects.count() == 11
    assert Topic.objects.filter(name="Boats").exists()


def test_new_comments_alone_cost_no_work(articles):
    publish("Ledger", comments=[factories.comment()], ferry=6)
    period, steps = TopicPeriod.objects.get(), []

    fit.prepare(lambda *step: steps.append(step))()

    assert not steps
    assert TopicPeriod.objects.get() == period


def test_a_rewritten_article_moves_to_its_new_topic(articles):
    title, text = text_on("school", "rewritten").split("\n")
    fields = {"url": articles[0].url, "title": title, "text": text}
    factories.store(factories.article(articles[0].source_id, **fields), "Ledger")

    find_topics_now()

    assert topic_of(articles[0]) == topic_of(articles[-1])


def test_a_stop_word_leaves_the_topic_which_stays_the_same_topic(articles):
    ferry = topic_of(articles[0])

    assert edit_stop_words(f"{ferry.words[0].upper()}, unheard")
    find_topics_now()

    assert topic_of(articles[0]) == ferry
    assert ferry.words[0] not in topic_of(articles[0]).words


def test_a_new_day_redoes_only_its_own_month_and_topics_run_through_the_months():
    january = publish("Ledger", date(2026, 1, 5), ferry=150, school=150)
    february = publish("Ledger", date(2026, 2, 5), ferry=150, bank=150)
    find_topics_now()
    before = list(TopicPeriod.objects.order_by("first_day"))

    publish("Ledger", date(2026, 2, 6), bank=1)
    find_topics_now()

    after = list(TopicPeriod.objects.order_by("first_day"))
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False]
    assert topic_of(january[0]) == topic_of(february[0])
    assert Topic.objects.count() == 3
