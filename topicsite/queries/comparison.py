"""A comparison of outlets, from the database or from a pin. Its parts are plain data to pin."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from django.db.models import CharField, Count, F, Max, Min, QuerySet, Sum
from django.db.models.functions import Cast

from models_core.comparison import (
    FEWEST_ARTICLES,
    coverage_similarities,
    s_similarity,
    unpack_mixes,
)
from models_core.wordgraph.settings import Settings
from topicsite import __version__
from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.models.topics import PinnedComparison, Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics import live
from topicsite.analysis.topics.labels import name_among, site_settings
from topicsite.queries.topics import analysed, words_between
from topicsite.support.errors import UserError

COVERAGE, WORDS, OVERLAPPING = "coverage", "words", "overlapping"
MEASURES = {
    COVERAGE: "Shares of coverage",
    WORDS: "Topic words (S score)",
    OVERLAPPING: "Overlapping topics (S score)",
}
MOST_OUTLETS = 30
LONGEST_TITLE = 200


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


class ArticleRef(NamedTuple):
    id: int
    outlet_id: int
    title: str
    url: str
    day: str
    topic_id: int | None
    story_id: int | None

    @property
    def date(self) -> date:
        return date.fromisoformat(self.day)


class TopicLabel(NamedTuple):
    id: int
    name: str
    colour: int
    words: str
    """Its words in the days compared."""


class StoryReach(NamedTuple):
    id: int
    title: str
    outlet_ids: list[int]
    """All that cover it, on any day."""
    articles: int


class _Comparison:
    measure: str
    least: int
    """The fewest articles with which an outlet is compared."""
    outlets: list[OutletSize]
    """Those asked for, the largest first."""

    @property
    def word_measure(self) -> str:
        return OVERLAPPING if self.measure == OVERLAPPING else WORDS

    @property
    def measure_name(self) -> str:
        return MEASURES[self.measure]

    @cached_property
    def compared(self) -> list[OutletSize]:
        return [outlet for outlet in self.outlets if outlet.articles >= self.least][:MOST_OUTLETS]

    @property
    def too_small(self) -> list[OutletSize]:
        return [outlet for outlet in self.outlets if outlet.articles < self.least]

    @property
    def beyond_the_limit(self) -> int:
        return len(self.outlets) - len(self.compared) - len(self.too_small)


class Current(_Comparison):
    version = __version__

    def __init__(self, scope: Scope, measure: str = COVERAGE, least: int = 0) -> None:
        self.scope, self.measure, self.least = scope, measure, max(least, FEWEST_ARTICLES)
        self.start, self.end = scope.start, scope.end
        if not (self.start and self.end):  # A figure to cite names its days.
            days = scope.articles().aggregate(first=Min("day"), last=Max("day"))
            self.start, self.end = self.start or days["first"], self.end or days["last"]
        sizes = dict(analysed(scope).values_list("outlet").annotate(Count("pk")))
        found = (OutletSize(o.pk, o.name, sizes.get(o.pk, 0)) for o in scope.covered_outlets())
        self.outlets = sorted(found, key=lambda outlet: (-outlet.articles, outlet.name))

    @cached_property
    def stamp(self) -> str:
        return live.analysis_stamp()

    @property
    def fingerprint(self) -> str:
        """Changes when any figure or name that a pin would keep does, without working them out."""
        inputs = (
            (self.stamp, self.version, self.settings, self.start, self.end, self.outlets),
            analysed(self.scope).aggregate(members=Sum(F("pk") * F("outlet"))),
            self._story_members().aggregate(reach=Sum(F("story") * F("article__outlet"))),
            sorted(Topic.objects.exclude(name="").values_list("pk", "name")),
        )
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    def among(self, outlet_ids: Collection[int]) -> "Current":
        return Current(self._of(outlet_ids), self.measure, self.least)

    @cached_property
    def settings(self) -> Settings:
        return replace(site_settings(), method="cpm" if self.measure == OVERLAPPING else "leiden")

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        outlets = tuple(outlet for outlet in self.outlets if outlet.id in outlet_ids)
        if measure == COVERAGE:
            return _coverage_scores(self._of(outlet_ids), outlets, self.stamp)
        terms = {
            outlet.id: [topic.terms for topic in self.own_topics(outlet.id)] for outlet in outlets
        }
        return [
            Score(first, second, s_similarity(terms[first], terms[second]))
            for first, second in combinations(terms, 2)
        ]

    def articles(self, outlet_ids: Collection[int]) -> list[ArticleRef]:
        rows = analysed(self._of(outlet_ids)).order_by("-day", "-pk")
        fields = "pk", "outlet", "title", "url", "iso_day", "main_topic__topic", "in_story__story"
        rows = rows.annotate(iso_day=Cast("day", CharField()))
        return list(map(ArticleRef._make, rows.values_list(*fields)))

    def topics(self) -> dict[int, TopicLabel]:
        words_of = words_between(self.scope.start, self.scope.end)
        labels = {}
        for topic in Topic.objects.all():
            words = words_of.get(topic.pk, [])
            name = name_among(topic, words)
            labels[topic.pk] = TopicLabel(topic.pk, name, topic.colour, ", ".join(words[:6]))
        return labels

    def stories(self) -> list[StoryReach]:
        outlets = defaultdict(list)
        for story_id, outlet_id in self._story_members().values_list("story", "article__outlet"):
            outlets[story_id].append(outlet_id)
        return [
            StoryReach(pk, title, sorted(set(outlets[pk])), len(outlets[pk]))
            for pk, title in self._stories().order_by("pk").values_list("pk", "title")
        ]

    def own_topics(self, outlet_id: int) -> list[live.OwnTopic]:
        article_ids = live.analysed_ids(self._of([outlet_id]).articles())
        return live.own_topics(article_ids, self.settings, self.stamp) if article_ids else []

    def _stories(self) -> QuerySet[Story]:
        in_these_days = StoryArticle.objects.filter(self._of(()).condition("article"))
        return Story.objects.filter(pk__in=in_these_days.values("story"))

    def _story_members(self) -> QuerySet[StoryArticle]:
        return StoryArticle.objects.filter(story__in=self._stories())

    def _of(self, outlet_ids: Collection[int]) -> Scope:
        return Scope(tuple(outlet_ids), self.scope.start, self.scope.end)


@lru_cache(maxsize=64)
def _coverage_scores(scope: Scope, outlets: tuple[OutletSize, ...], stamp: str) -> list[Score]:
    """The outlets' sizes and the stamp are in the cache's key, so that no change is missed."""
    rows = list(analysed(scope).order_by("pk").values_list("outlet", "main_topic__mix"))
    shares = unpack_mixes(mix for _, mix in rows)
    positions = defaultdict(list)
    for position, (outlet_id, _) in enumerate(rows):
        positions[outlet_id].append(position)
    found = coverage_similarities([shares[positions[outlet.id]] for outlet in outlets])
    return [
        Score(outlets[first].id, outlets[second].id, *estimate or ())
        for (first, second), estimate in found.items()
    ]


class Pinned(_Comparison):
    def __init__(self, pin: PinnedComparison) -> None:
        self.pin, self.version = pin, pin.version
        self.measure, self.least = pin.matrix["measure"], pin.matrix["least"]
        self.start, self.end = map(date.fromisoformat, pin.matrix["days"])
        self.outlets = list(map(OutletSize._make, pin.matrix["outlets"]))

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        scores = map(Score._make, self.pin.matrix["scores"][measure])
        return [
            score for score in scores if score.first in outlet_ids and score.second in outlet_ids
        ]

    def articles(self, outlet_ids: Collection[int]) -> list[ArticleRef]:
        articles = map(ArticleRef._make, self.pin.evidence["articles"])
        return [article for article in articles if article.outlet_id in outlet_ids]

    def topics(self) -> dict[int, TopicLabel]:
        return {row[0]: TopicLabel(*row) for row in self.pin.evidence["topics"]}

    def stories(self) -> list[StoryReach]:
        return list(map(StoryReach._make, self.pin.evidence["stories"]))

    def own_topics(self, outlet_id: int) -> list[live.OwnTopic]:
        return list(
            map(live.OwnTopic._make, self.pin.evidence["own_topics"].get(str(outlet_id), ()))
        )


Comparison = Current | Pinned


def capture(source: Current, title: str) -> PinnedComparison:
    """An unsaved pin with every figure that the comparison's pages show."""
    if len(title) > LONGEST_TITLE:
        raise UserError(f"A pin’s title can have at most {LONGEST_TITLE} characters.")
    ids = [outlet.id for outlet in source.compared]
    if len(ids) < 2:
        raise UserError("There is not enough to compare, and so nothing to pin.")
    articles = source.articles(ids)
    topic_ids = {article.topic_id for article in articles}
    return PinnedComparison(
        title=title or f"{len(ids)} outlets, {source.start} to {source.end}",
        version=source.version,
        settings=asdict(source.settings),
        matrix={
            "measure": source.measure,
            "days": [str(source.start), str(source.end)],
            "least": source.least,
            "outlets": source.outlets,
            "scores": {
                measure: source.scores(measure, ids) for measure in (COVERAGE, source.word_measure)
            },
        },
        evidence={
            "articles": articles,
            "topics": [label for label in source.topics().values() if label.id in topic_ids],
            "stories": source.stories(),
            "own_topics": {str(pk): source.own_topics(pk) for pk in ids},
        },
    )
