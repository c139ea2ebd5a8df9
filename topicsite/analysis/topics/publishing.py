"""Writing found topics, inside the analysis's one transaction."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from models_core.comparison import TOPICS_IN_A_MIX, pack_mixes
from models_core.wordgraph.topics import NO_TOPIC
from topicsite.analysis.models.topics import ArticleTopic, Topic, TopicForm, TopicPeriod
from topicsite.analysis.topics.finding import FoundPeriod
from topicsite.analysis.topics.wording import leading_phrases
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched, insert_rows

COLOURS = 8


def publish_topics(periods: Sequence[FoundPeriod], outdated: Collection[int]) -> None:
    TopicPeriod.objects.filter(pk__in=outdated).delete()
    colours = dict(Topic.objects.values_list("pk", "colour"))
    created: dict[int, int] = {}
    for found in periods:
        found.period.save()
        for form in found.forms:
            form.topic_id, form.period = created.get(form.topic_id, form.topic_id), found.period
        # Forms come largest first, so the topics that are seen together differ in colour.
        taken: Counter[int] = Counter()
        for form in found.forms:
            if form.topic_id in colours:
                taken[colours[form.topic_id]] += form.article_count
        for form in found.forms:
            if form.topic_id not in colours:
                topic = Topic.objects.create(colour=min(range(COLOURS), key=taken.__getitem__))
                created[form.topic_id] = topic.pk
                form.topic_id = topic.pk
                colours[topic.pk] = topic.colour
                taken[topic.colour] += form.article_count
        TopicForm.objects.bulk_create(found.forms)
        _store_memberships(found)
    _drop_what_is_gone()
    _update_words()


def _store_memberships(found: FoundPeriod) -> None:
    present: set[int] = set()
    for batch in batched(found.article_ids):
        ArticleTopic.objects.filter(pk__in=batch).delete()
        present.update(Article.objects.filter(pk__in=batch).values_list("pk", flat=True))
    topic_ids = [form.topic_id for form in found.forms]
    mixes = pack_mixes(np.pad(topic_ids, (0, TOPICS_IN_A_MIX))[found.mix_forms], found.mix_shares)
    rows = zip(found.article_ids, found.main, found.mix_shares[:, 0].tolist(), mixes, strict=True)
    insert_rows(
        ArticleTopic,
        ["article", "topic", "share", "mix"],
        (
            (pk, None if main == NO_TOPIC else topic_ids[main], share, mix)
            for pk, main, share, mix in rows
            if pk in present
        ),
    )


def _drop_what_is_gone() -> None:
    """A named topic is users' data, and stays when its articles are gone."""
    current = TopicForm.objects.filter(period__isnull=False).values("topic")
    TopicForm.objects.filter(period=None, topic__in=current).delete()
    Topic.objects.filter(name="").exclude(pk__in=current).delete()


def _update_words() -> None:
    forms = defaultdict(list)
    for form in TopicForm.objects.defer("terms", "signature").order_by("pk"):
        forms[form.topic_id].append(form)
    changed = []
    for topic in Topic.objects.only("words"):
        if topic.words != (words := leading_phrases(forms[topic.pk])):
            topic.words = words
            changed.append(topic)
    Topic.objects.bulk_update(changed, ["words"], batch_size=200)
