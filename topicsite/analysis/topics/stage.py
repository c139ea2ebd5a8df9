"""The topics' part of an analysis. Only periods whose articles changed are worked on."""

import hashlib
from collections.abc import Callable
from functools import partial

from models_core.wordgraph.corpus import split_into_periods
from topicsite.analysis.models.topics import TopicPeriod
from topicsite.analysis.topics.curation import site_settings
from topicsite.analysis.topics.tokens import article_states, store_tokens
from topicsite.support.progress import Progress


def prepare(progress: Progress) -> Callable[[], None]:
    settings, states = site_settings(), article_states()
    periods = {}
    for positions in split_into_periods([state.day for state in states]):
        members = [states[position] for position in positions]
        periods[hashlib.sha256(repr((settings, members)).encode()).hexdigest()] = members
    stored = dict(TopicPeriod.objects.values_list("fingerprint", "pk"))
    if periods.keys() == stored.keys():
        return lambda: None

    from topicsite.analysis.topics.finding import find_period_topics
    from topicsite.analysis.topics.publishing import publish_topics

    due = {key: members for key, members in periods.items() if key not in stored}
    outdated = [pk for key, pk in stored.items() if key not in periods]
    store_tokens([state for members in due.values() for state in members], progress)
    return partial(publish_topics, find_period_topics(due, outdated, settings, progress), outdated)
