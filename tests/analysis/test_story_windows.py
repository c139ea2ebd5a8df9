"""Stories are regrouped in windows. The texts are fictional: syllables drawn at random."""

import random
from datetime import timedelta
from itertools import product

import pytest
from django.db import connection
from django.db.models import Count, Max, Min
from django.test.utils import CaptureQueriesContext

from tests import factories
from tests.story_texts import MORNING, group_stories, store_report
from topicsite.analysis import stories
from topicsite.analysis.changes import day_digests, windows
from topicsite.analysis.features import TERMS
from topicsite.analysis.models.stories import Story, StoryArticle, StoryGrouping
from topicsite.corpus.models import Article

pytestmark = pytest.mark.django_db
WORDS = list(map("".join, product(map("".join, product("bdgklmnprt", "aiou")), repeat=3)))
DAYS = 12


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    for name, articles in {"STEP": 16, "REACH": 8, "MARGIN": 24}.items():
        monkeypatch.setattr(stories, name, articles)


def report(event, number, published, **fields):
    draw = random.Random(f"{event} {number}")
    own = random.Random(event).sample(WORDS, 30)
    text = " ".join([*draw.sample(own, 22), *draw.sample(WORDS[:300], 15)])
    words = " ".join(draw.sample(own, 4)), f"{text}."
    return store_report(f"{number}.example", words, published, f"{event}", language="en", **fields)


def news(seed):
    """Two events a day, each with one to four reports within 30 hours, in order of time."""
    draw = random.Random(seed)
    reports = [
        (event, number, MORNING + timedelta(days=event // 2, hours=draw.uniform(0, 30)))
        for event in range(2 * DAYS)
        for number in range(draw.randint(1, 4))
    ]
    return sorted(reports, key=lambda each: each[-1])


def grouping():
    return {
        story.pk: frozenset(story.members.values_list("article", flat=True))
        for story in Story.objects.all()
    }


def regrouped_at_once(monkeypatch):
    Story.objects.all().delete()
    StoryGrouping.objects.all().delete()
    monkeypatch.setattr(stories, "STEP", 1000)
    group_stories()
    return set(grouping().values())


@pytest.mark.parametrize("seed", range(3))
def test_any_history_gives_the_stories_of_one_grouping_and_ids_last(seed, monkeypatch):
    draw, late, first_ids = random.Random(seed), [], {}
    for at, each in enumerate(news(seed)):
        late.append(each) if draw.random() < 0.1 else report(*each)
        if at % 5 == 4:
            group_stories()
            for article, story in StoryArticle.objects.values_list("article", "story"):
                first_ids.setdefault(article, story)
    for each in late:
        report(*each)
    group_stories()
    assert first_ids.items() <= set(StoryArticle.objects.values_list("article", "story"))

    *deleted, undated, rewritten = draw.sample(list(Article.objects.order_by("pk")), 7)
    Article.objects.filter(pk__in=[each.pk for each in deleted]).delete()
    Article.objects.filter(pk=undated.pk).update(published=None, text_revision=2)
    Article.objects.filter(pk=rewritten.pk).update(title="Gone", text="No more.", text_revision=2)
    group_stories()
    figures = Min("members__article__day"), Max("members__article__day"), Count("members")
    for row in Story.objects.values_list("first_day", "last_day", "article_count", *figures):
        assert row[:3] == row[3:]
    in_windows = set(grouping().values())
    assert len(in_windows) > DAYS
    assert in_windows == regrouped_at_once(monkeypatch)


def test_a_new_article_is_compared_in_one_window_and_only_its_story_is_written(monkeypatch):
    *earlier, (event, _, published) = news(0)
    for each in earlier:
        report(*each)
    group_stories()
    before, loaded, load_terms = list(Story.objects.values()), [], stories.load_terms
    monkeypatch.setattr(stories, "load_terms", lambda *a: loaded.append(a[0]) or load_terms(*a))
    new = report(event, 9, published)
    with CaptureQueriesContext(connection) as queries:
        group_stories()
    [compared] = loaded
    assert len(compared) < 40 < len(earlier)
    assert [row["id"] for row in Story.objects.values() if row not in before] == [
        StoryArticle.objects.get(article=new).story_id
    ]
    [insert] = (q["sql"] for q in queries if q["sql"].startswith('INSERT INTO "analysis_story"'))
    assert "), (" not in insert


def test_a_first_grouping_or_a_new_version_goes_newest_first_and_resumes(monkeypatch):
    for each in news(1):
        report(*each)

    def stop_after_one_window(step, done, total):
        if "Grouping" in step and done:
            raise InterruptedError

    def days_left():
        totals = []
        group_stories(lambda step, done, total: "Grouping" in step and totals.append(total))
        return totals[0]

    with pytest.raises(InterruptedError):
        group_stories(stop_after_one_window)
    assert min(Story.objects.values_list("first_day", flat=True)) > MORNING.date()
    assert 0 < days_left() < len(day_digests())

    before, features = grouping(), set(TERMS.stored().values_list("pk"))
    monkeypatch.setattr(stories, "VERSION", stories.VERSION + 1)
    with pytest.raises(InterruptedError):
        group_stories(stop_after_one_window)
    assert grouping() == before
    assert 0 < days_left() < len(day_digests())
    assert (grouping(), set(TERMS.stored().values_list("pk"))) == (before, features)


def test_a_day_too_large_for_one_window_is_grouped_in_several():
    for event, number in product(range(25), range(2)):
        report(event, number, MORNING)
    planned = list(windows(list(day_digests()), 16, 2, 4))
    assert [(len(each.articles), each.is_last) for each in planned] == [
        *((20, False), (24, False), (22, False), (6, True))
    ]
    group_stories()
    assert sorted(map(len, grouping().values())) == [2] * 25


def test_a_story_goes_with_its_last_articles_and_its_order_follows_their_comments():
    for event, number in product(range(2), range(2)):
        report(event, number, MORNING + timedelta(days=event))
    group_stories()
    report(0, 1, MORNING, comments=[factories.comment()])
    group_stories()
    assert [story.comment_count for story in Story.objects.order_by("first_day")] == [1, 0]
    Article.objects.filter(day=MORNING.date()).delete()
    group_stories()
    assert Story.objects.get().first_day > MORNING.date()
