"""Topics of any articles with any settings, found on request and remembered for a while."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count, Max, QuerySet

from models_core.comparison import TOPIC_WORDS
from models_core.wordgraph.settings import Settings
from topicsite.analysis.features import load_tokens
from topicsite.analysis.models.topics import TopicPeriod
from topicsite.corpus.models import Article
from topicsite.support.errors import Busy, UserError

if TYPE_CHECKING:
    from models_core.wordgraph.topics import Topics

MOST_ARTICLES = 12_000

# A large graph takes hundreds of megabytes, so requests take turns.
_one_at_a_time = threading.Lock()
# One that waits holds a thread of the web server, and the other pages need the rest.
_places_in_line = threading.BoundedSemaphore(3)


class LiveTopics(NamedTuple):
    article_ids: Sequence[int]
    found: "Topics"


class OwnTopic(NamedTuple):
    """A topic in brief, as plain data."""

    terms: list[str]
    words: list[str]
    phrases: list[str]
    article_ids: list[int]


def analysis_stamp() -> str:
    """Changes whenever an analysis changes the topics."""
    periods = TopicPeriod.objects.aggregate(count=Count("pk"), latest=Max("found"))
    return f"{periods['count']} {periods['latest']}"


def analysed_ids(articles: QuerySet[Article]) -> tuple[int, ...]:
    analysed = articles.filter(main_topic__isnull=False).order_by("day", "pk")
    return tuple(analysed.values_list("pk", flat=True))


@lru_cache(maxsize=4)
def live_topics(article_ids: tuple[int, ...], settings: Settings, stamp: str) -> LiveTopics:
    """The whole graph of one or more analysed articles. `stamp` is `analysis_stamp()`."""
    return _find(article_ids, settings)


@lru_cache(maxsize=512)
def own_topics(article_ids: tuple[int, ...], settings: Settings, stamp: str) -> list[OwnTopic]:
    """Like `live_topics` but small, so that every outlet of a comparison can be remembered."""
    live = _find(article_ids, settings)
    main = live.found.assignments.tolist()
    return [
        OwnTopic(
            topic.terms[:TOPIC_WORDS],
            topic.words[:TOPIC_WORDS],
            topic.phrases,
            [pk for pk, led in zip(live.article_ids, main, strict=True) if led == number],
        )
        for number, topic in enumerate(live.found.topics)
    ]


def _find(article_ids: tuple[int, ...], settings: Settings) -> LiveTopics:
    if len(article_ids) > MOST_ARTICLES:
        raise UserError(
            f"A word graph takes at most {MOST_ARTICLES:,} articles, and these are "
            f"{len(article_ids):,}: choose fewer days or outlets."
        )
    from models_core.wordgraph.percolation import WorkLimitReached
    from models_core.wordgraph.topics import find_topics

    with _turn():
        articles = load_tokens(article_ids)
        try:
            return LiveTopics(list(articles), find_topics(list(articles.values()), settings))
        except WorkLimitReached as error:
            raise UserError(str(error)) from error


@contextmanager
def _turn() -> Iterator[None]:
    if not _places_in_line.acquire(blocking=False):
        raise Busy("Other word graphs are being made. Try again in a moment.")
    try:
        with _one_at_a_time:
            yield
    finally:
        _places_in_line.release()
