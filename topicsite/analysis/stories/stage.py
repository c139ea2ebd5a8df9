"""The stories' part of an analysis. New comments alone cost it nothing."""

from collections.abc import Callable
from functools import partial

from topicsite.analysis.models.stories import StoryGrouping
from topicsite.analysis.stories.vectors import article_states, fingerprint_of, store_vectors
from topicsite.support.progress import Progress


def prepare(progress: Progress) -> Callable[[], None]:
    states = article_states()
    fingerprint = fingerprint_of(states)
    if StoryGrouping.objects.filter(fingerprint=fingerprint).exists():
        return lambda: None

    from topicsite.analysis.stories.finding import find_all_stories
    from topicsite.analysis.stories.publishing import publish_stories

    store_vectors(states, progress)
    return partial(publish_stories, find_all_stories(states, progress), fingerprint)
