"""The topics' part of an analysis. Only periods whose articles changed are fitted again."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from django.db import transaction

from models_core.comparison import leading_mix
from models_core.wordgraph.corpus import split_into_periods
from models_core.wordgraph.settings import Settings
from topicsite.analysis.features import TOKENS, load_tokens
from topicsite.analysis.linking.store import lock_outlets
from topicsite.analysis.models.topics import TopicPeriod, TopicSnapshot
from topicsite.analysis.topics.labels import site_settings
from topicsite.analysis.topics.store import FoundPeriod, publish_topics
from topicsite.corpus.models import Article
from topicsite.support.progress import Progress


class ArticleState(NamedTuple):
    """Its repr is in each period's fingerprint, so any change to it fits all periods again."""

    pk: int
    day: date
    made_from: str


def update(progress: Progress, guard: Callable[[], None]) -> None:
    publish = prepare(progress)
    with transaction.atomic():
        lock_outlets()
        publish()
        guard()


def prepare(progress: Progress) -> Callable[[], None]:
    """Does the slow work, and gives the function that publishes its results."""
    TOKENS.update(Article.objects.all(), progress)
    rows = TOKENS.stored().values_list("article", "article__day", "made_from")
    states = list(map(ArticleState._make, rows.order_by("article__day", "article")))
    settings, periods = site_settings(), {}
    for positions in split_into_periods([state.day for state in states]):
        members = [states[position] for position in positions]
        periods[hashlib.sha256(repr((settings, members)).encode()).hexdigest()] = members
    stored = dict(TopicPeriod.objects.values_list("fingerprint", "pk"))
    if periods.keys() == stored.keys():
        return lambda: None

    due = {key: members for key, members in periods.items() if key not in stored}
    outdated = [pk for key, pk in stored.items() if key not in periods]
    return partial(publish_topics, list(_fit_periods(due, outdated, settings, progress)), outdated)


def _fit_periods(
    due: Mapping[str, Sequence[ArticleState]],
    outdated: Collection[int],
    settings: Settings,
    progress: Progress,
) -> Iterator[FoundPeriod]:
    """`due` holds articles by their period's fingerprint; they replace the `outdated` periods."""
    from models_core.wordgraph.topics import find_topics
    from models_core.wordgraph.tracking import TopicTracker, signatures_of

    stored = list(TopicSnapshot.objects.select_related("period").order_by("pk"))
    replaced = [snapshot for snapshot in stored if snapshot.period_id in outdated]
    tracker = TopicTracker((snapshot.topic_id, snapshot.signature) for snapshot in stored)

    for done, (fingerprint, members) in enumerate(due.items()):
        progress("Finding topics", done, len(due))
        period = TopicPeriod(
            first_day=members[0].day, last_day=members[-1].day, fingerprint=fingerprint
        )
        articles = load_tokens([state.pk for state in members])
        if not articles:  # All were deleted just now.
            continue
        before = [each for each in replaced if each.period and _overlap(each.period, period)]
        found = find_topics(list(articles.values()), settings, [each.terms for each in before])
        signatures, main = signatures_of(found), found.assignments
        predecessors = [(each.topic_id, each.signature) for each in before]
        identities = tracker.identify(signatures, predecessors)
        snapshots = [
            TopicSnapshot(
                topic_id=identities[number],
                article_count=int((main == number).sum()),
                phrases=topic.phrases,
                terms=topic.terms,
                signature=signatures[number],
            )
            for number, topic in enumerate(found.topics)
        ]
        yield FoundPeriod(period, snapshots, list(articles), main, *leading_mix(found.shares))


def _overlap(one: TopicPeriod, other: TopicPeriod) -> bool:
    return one.first_day <= other.last_day and other.first_day <= one.last_day
