"""The topics of the periods that are due, each recognised as a known topic or as a new one."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models_core.comparison import leading_mix
from models_core.wordgraph.settings import Settings
from models_core.wordgraph.topics import find_topics
from models_core.wordgraph.tracking import TopicTracker, signatures_of
from topicsite.analysis.models.topics import TopicForm, TopicPeriod
from topicsite.analysis.topics.tokens import ArticleState, load_tokens
from topicsite.support.progress import Progress


class FoundPeriod(NamedTuple):
    """Nothing in it is saved. A new topic has a negative id until it is."""

    period: TopicPeriod
    forms: list[TopicForm]
    article_ids: list[int]
    main: np.ndarray  # (articles,): a position in `forms`, or NO_TOPIC
    mix_forms: np.ndarray  # (articles, TOPICS_IN_A_MIX)
    mix_shares: np.ndarray


def find_period_topics(
    due: Mapping[str, Sequence[ArticleState]],
    outdated: Collection[int],
    settings: Settings,
    progress: Progress,
) -> list[FoundPeriod]:
    """`due` holds articles by their period's fingerprint; they replace the `outdated` periods."""
    stored = list(TopicForm.objects.select_related("period").order_by("pk"))
    replaced = [form for form in stored if form.period_id in outdated]
    tracker = TopicTracker((form.topic_id, form.signature) for form in stored)

    results = []
    for done, (fingerprint, members) in enumerate(due.items()):
        progress("Finding topics", done, len(due))
        period = TopicPeriod(
            first_day=members[0].day, last_day=members[-1].day, fingerprint=fingerprint
        )
        articles = load_tokens([state.pk for state in members])
        if not articles:  # All were deleted just now.
            continue
        before = [form for form in replaced if form.period and _overlap(form.period, period)]
        found = find_topics(list(articles.values()), settings, [form.terms for form in before])
        signatures, main = signatures_of(found), found.assignments
        identities = tracker.identify(
            signatures, [(form.topic_id, form.signature) for form in before]
        )
        forms = [
            TopicForm(
                topic_id=identities[number],
                article_count=int((main == number).sum()),
                phrases=topic.phrases,
                terms=topic.terms,
                signature=signatures[number],
            )
            for number, topic in enumerate(found.topics)
        ]
        results.append(FoundPeriod(period, forms, list(articles), main, *leading_mix(found.shares)))
    return results


def _overlap(one: TopicPeriod, other: TopicPeriod) -> bool:
    return one.first_day <= other.last_day and other.first_day <= one.last_day
