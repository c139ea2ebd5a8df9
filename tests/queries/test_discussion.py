import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicsite.analysis.models.linking import Verdict
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.queries.discussion import LABELS, Discussion, Filters, Thread


def thread_of(parents):
    thread = Thread(article=None)
    thread.parents = {pk: up if 0 <= up < len(parents) else None for pk, up in enumerate(parents)}
    return thread


@given(st.lists(st.integers(-1, 12), min_size=1, max_size=10))
def test_each_comment_appears_once_even_with_absent_parents_and_loops(parents):
    thread = thread_of(parents)
    assert sorted(thread.in_thread_order()) == list(thread.parents)
    around = thread.around(0, most_before=3)
    assert 0 in around
    assert len(set(around)) == len(around)


def test_a_chain_of_replies_can_be_longer_than_pythons_stack():
    assert list(thread_of(range(-1, 5000)).in_thread_order()) == list(range(5001))


def random_thread(chance, size=30):
    outlet = Outlet.objects.create(name="Ledger")
    article = Article.objects.create(outlet=outlet, source_id="a", comment_count=size)
    for number in range(size):
        comment = Comment.objects.create(
            article=article,
            source_id=number,
            parent_source_id=chance.randrange(-number - 1, number),
            text=chance.choice(["ferry", "bus"]),
            votes=chance.choice([None, 1, 2]),
        )
        if label := chance.choice(["", "specific", *["general", "irrelevant"] * 3]):
            Verdict.objects.create(
                comment=comment, article=article, label=label, relevance=chance.random()
            )
    return article


def plain_labels(article, strictness):
    """An unsure comment changes sides, unless that would part it from its parent."""
    labels = {}
    for comment in article.comments.order_by("pk"):
        verdict = getattr(comment, "verdict", None)
        label, parent = (
            verdict.label if verdict else "waiting",
            labels.get(comment.parent_source_id),
        )
        if (strictness, label) == ("lenient", "irrelevant") and verdict.relevance >= 0.25:
            label = "irrelevant" if parent == "irrelevant" else "general"
        elif (strictness, label) == ("strict", "general") and verdict.relevance < 0.75:
            label = "irrelevant" if parent in (None, "irrelevant") else "general"
        labels[comment.source_id] = label
    return {each.pk: labels[each.source_id] for each in article.comments.all()}


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("strictness", ["lenient", "usual", "strict"])
def test_each_tab_counts_the_comments_that_its_pages_list(seed, strictness):
    chance = random.Random(seed)
    article, words = random_thread(chance), ["", "ferry"][seed % 2]
    passing = set(article.comments.filter(text__contains=words).values_list("pk", flat=True))
    labels = {pk: label for pk, label in plain_labels(article, strictness).items() if pk in passing}
    for label in LABELS:
        sort = chance.choice(["thread", "newest", "oldest", "votes", "relevance"])
        discussion = Discussion(article, Filters(label, words, strictness=strictness, sort=sort))
        sizes = Counter({tab.label: tab.size for tab in discussion.tabs})
        assert sizes == Counter([*labels.values(), *[""] * len(labels)])
        pages = [discussion.excerpt(4, 1, None)]
        while pages[-1].next:
            pages.append(discussion.excerpt(4, 1, pages[-1].next))
        read = [pk for page in pages for pk in page.ids]
        assert sorted(read) == sorted(pk for pk in labels if label in ("", labels[pk]))
        assert discussion.excerpt(4, 99, None) == pages[-1]


@pytest.mark.django_db
def test_a_page_starts_where_a_comment_was_that_has_left_the_list():
    article = random_thread(random.Random(0))
    discussion = Discussion(article, Filters(label="general", sort="oldest"))
    labels = plain_labels(article, "usual")
    start = min(pk for pk, label in labels.items() if label == "irrelevant")
    following = sorted(pk for pk, label in labels.items() if label == "general" and pk > start)
    assert discussion.excerpt(3, 1, start).ids == following[:3]
