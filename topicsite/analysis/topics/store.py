"""Writing found topics, inside the analysis's one transaction."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from models_core.comparison import TOPICS_IN_A_MIX, pack_mixes
from topicsite.analysis.models.topics import ArticleTopic, Topic, TopicPeriod, TopicSnapshot
from topicsite.analysis.topics.labels import leading_phrases
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched, insert_rows

COLOURS = 8


class FoundPeriod(NamedTuple):
    """Nothing in it is saved. A new topic has a negative id until it is."""

    period: TopicPeriod
    snapshots: list[TopicSnapshot]
    article_ids: list[int]
    main: np.ndarray  # (articles,): a position in `snapshots`, or -1 for none
    mix_positions: np.ndarray  # (articles, TOPICS_IN_A_MIX)
    mix_shares: np.ndarray


def publish_topics(periods: Sequence[FoundPeriod], outdated: Collection[int]) -> None:
    TopicPeriod.objects.filter(pk__in=outdated).delete()
    colours = dict(Topic.objects.values_list("pk", "colour"))
    created: dict[int, int] = {}
    for found in periods:
        found.period.save()
        taken: Counter[int] = Counter()
        for snapshot in found.snapshots:
            snapshot.period = found.period
            snapshot.topic_id = created.get(snapshot.topic_id, snapshot.topic_id)
            if snapshot.topic_id in colours:
                taken[colours[snapshot.topic_id]] += snapshot.article_count
        # They come largest first, so the topics that are seen together differ in colour.
        for snapshot in found.snapshots:
            if snapshot.topic_id not in colours:
                topic = Topic.objects.create(colour=min(range(COLOURS), key=taken.__getitem__))
                created[snapshot.topic_id] = topic.pk
                snapshot.topic_id = topic.pk
                colours[topic.pk] = topic.colour
                taken[topic.colour] += snapshot.article_count
        TopicSnapshot.objects.bulk_create(found.snapshots)
        _store_memberships(found)
    _delete_empty_topics()
    _update_words()


def _store_memberships(found: FoundPeriod) -> None:
    present: set[int] = set()
    for batch in batched(found.article_ids):
        ArticleTopic.objects.filter(pk__in=batch).delete()
        present.update(Article.objects.filter(pk__in=batch).values_list("pk", flat=True))
    topic_ids = [snapshot.topic_id for snapshot in found.snapshots]
    mix_topics = np.pad(topic_ids, (0, TOPICS_IN_A_MIX))[found.mix_positions]
    mixes = pack_mixes(mix_topics, found.mix_shares)
    rows = zip(found.article_ids, found.main, found.mix_shares[:, 0].tolist(), mixes, strict=True)
    insert_rows(
        ArticleTopic,
        ["article", "topic", "share", "mix"],
        (
            (pk, None if main < 0 else topic_ids[main], share, mix)
            for pk, main, share, mix in rows
            if pk in present
        ),
    )


def _delete_empty_topics() -> None:
    """A named topic is users' data, and stays when its articles are gone."""
    current = TopicSnapshot.objects.filter(period__isnull=False).values("topic")
    TopicSnapshot.objects.filter(period=None, topic__in=current).delete()
    Topic.objects.filter(name="").exclude(pk__in=current).delete()


def _update_words() -> None:
    snapshots = defaultdict(list)
    for snapshot in TopicSnapshot.objects.defer("terms", "signature").order_by("pk"):
        snapshots[snapshot.topic_id].append(snapshot)
    changed = []
    for topic in Topic.objects.only("words"):
        if topic.words != (words := leading_phrases(snapshots[topic.pk])):
            topic.words = words
            changed.append(topic)
    Topic.objects.bulk_update(changed, ["words"], batch_size=200)
