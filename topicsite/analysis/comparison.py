"""The stored results behind a comparison of outlets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max, Min

from models_core.comparison import FEWEST_ARTICLES, TOPIC_WORDS, coverage_similarities, unpack_mixes
from models_core.wordgraph.settings import Settings
from topicsite.analysis.models.topics import ArticleTopic
from topicsite.analysis.results import stored_result
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.word_graphs import fit_graph, topics_version
from topicsite.corpus.models import Outlet

MOST_OUTLETS = 30
OWN_TOPICS_SAMPLE = 1000
"""The most articles that an outlet's own word graph is made from."""
ALL_OTHERS = 0


class Side(NamedTuple):
    """One of two that are compared."""

    id: int
    """An outlet's primary key, a group's negated, or ALL_OTHERS."""
    name: str
    outlets: tuple[int, ...]


class OutletSize(NamedTuple):
    id: int
    name: str
    articles: int


class Score(NamedTuple):
    first: int
    second: int
    value: float | None = None
    """None where there is not enough to compare."""
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Of no difference. S scores have none, nor do pins made with Morisita's overlap."""


class OwnTopic(NamedTuple):
    """A topic of one outlet's own word graph."""

    terms: list[str]
    words: list[str]
    phrases: list[str]
    article_ids: list[int]


class Coverage(NamedTuple):
    outlets: list[OutletSize]
    """By their analysed articles, the largest first."""
    days: dict[int, tuple[date, date]]
    """The first and last of each side that has articles."""
    topics: list[tuple[int, int, int]]
    """A side, a topic, and the articles that the side has on it."""
    scores: list[Score]


def analysis_version(*_: object) -> object:
    """Changes when an analysis, a deletion or a merge changes any analysed article.

    It reads no article, so it is as quick in a large archive, and a scrape does not move it.
    """
    outlets = list(Outlet.objects.values_list("pk", "name"))
    return topics_version(Scope(article=0)), ArticleTopic.objects.count(), outlets


def count_coverage(scope: Scope, sides: Sequence[Side] = ()) -> Coverage:
    """Without scores. With no sides given, each of the scope's outlets is one."""
    sides = sides or [Side(each.pk, each.name, (each.pk,)) for each in scope.covered_outlets()]
    side_of = {pk: side.id for side in sides for pk in side.outlets}
    articles = scope.analysed_articles().values_list("outlet", "main_topic__topic")
    rows = list(articles.annotate(Count("pk"), Min("day"), Max("day")))
    sizes, led = Counter[int](), Counter[tuple[int, int]]()
    days: dict[int, list[date]] = defaultdict(list)
    for outlet_id, topic_id, count, *span in rows:
        sizes[side_of[outlet_id]] += count
        days[side_of[outlet_id]] += span
        if topic_id is not None:
            led[side_of[outlet_id], topic_id] += count
    outlets = [OutletSize(side.id, side.name, sizes[side.id]) for side in sides]
    return Coverage(
        sorted(outlets, key=lambda outlet: (-outlet.articles, outlet.name)),
        {side_id: (min(its), max(its)) for side_id, its in days.items()},
        sorted((*key, count) for key, count in led.items()),
        [],
    )


@stored_result("Comparing the outlets", analysis_version, version=2)
def coverage_scores(scope: Scope) -> Coverage:
    """With a score for each pair of the largest outlets."""
    return _scored(scope, ())


@stored_result("Comparing the two", analysis_version)
def pair_score(scope: Scope, sides: tuple[Side, Side]) -> Coverage:
    """The scope's outlets are those of both sides."""
    return _scored(scope, sides)


def _scored(scope: Scope, sides: Sequence[Side]) -> Coverage:
    coverage, members = count_coverage(scope, sides), {side.id: side.outlets for side in sides}
    ids = [each.id for each in coverage.outlets if each.articles >= FEWEST_ARTICLES][:MOST_OUTLETS]
    rows = list(scope.analysed_articles().order_by("pk").values_list("outlet", "main_topic__mix"))
    shares, outlet_ids = unpack_mixes(mix for _, mix in rows), [pk for pk, _ in rows]
    found = coverage_similarities([shares[np.isin(outlet_ids, members.get(pk, pk))] for pk in ids])
    scores = [Score(ids[a], ids[b], *estimate or ()) for (a, b), estimate in found.items()]
    return coverage._replace(scores=scores)


@stored_result("Finding each outlet’s own topics", topics_version, version=2)
def own_topics(scope: Scope, settings: Settings) -> list[OwnTopic]:
    article_ids, fitted = fit_graph(scope, settings, OWN_TOPICS_SAMPLE)
    main = fitted.assignments.tolist()
    return [
        OwnTopic(
            topic.terms[:TOPIC_WORDS],
            topic.words[:TOPIC_WORDS],
            topic.phrases,
            [pk for pk, its_topic in zip(article_ids, main, strict=True) if its_topic == number],
        )
        for number, topic in enumerate(fitted.topics)
    ]
