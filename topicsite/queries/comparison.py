"""A comparison of outlets, from the database or from a pin. Its parts are plain data to pin."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, replace
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from django.db.models import CharField, Max, Min
from django.db.models.functions import Cast

from models_core.comparison import FEWEST_ARTICLES, s_similarity
from models_core.text.language import language_name
from models_core.wordgraph.settings import Settings
from topicsite import __version__
from topicsite.analysis.comparison import (
    MOST_OUTLETS,
    OutletSize,
    OwnTopic,
    Score,
    coverage_scores,
    outlet_sizes,
    own_topics,
)
from topicsite.analysis.models.topics import PinnedComparison, Topic
from topicsite.analysis.results import all_current, digest
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.labels import stop_words
from topicsite.analysis.topics.word_graphs import topics_version
from topicsite.queries.blind_spots import CurrentStories, PinnedStories
from topicsite.support.errors import UserError

COVERAGE, WORDS, OVERLAPPING = "coverage", "words", "overlapping"
MEASURES = {
    COVERAGE: "Shares of coverage",
    WORDS: "Topic words (S score)",
    OVERLAPPING: "Overlapping topics (S score)",
}
LONGEST_TITLE = 200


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
        self.outlets = outlet_sizes(scope)
        self.settings = Settings(method="cpm" if measure == OVERLAPPING else "leiden")

    @property
    def fingerprint(self) -> str:
        """Changes when any figure or name that a pin would keep does, without working them out."""
        return digest(
            (topics_version(self.scope), self.version, self.settings),
            (self.start, self.end, self.outlets),
            self.stories().version,
            sorted(Topic.objects.exclude(name="").values_list("pk", "name")),
        )

    def among(self, outlet_ids: Collection[int]) -> "Current":
        return Current(self._of(outlet_ids), self.measure, self.least)

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        """For each pair of those outlets."""
        ids = [outlet.id for outlet in self.outlets if outlet.id in outlet_ids]
        if measure == COVERAGE:
            # A pair's score does not depend on the other outlets, so the matrix's result serves.
            is_in_matrix = set(ids) <= {outlet.id for outlet in self.compared}
            scope = self.scope if is_in_matrix else self._of(ids)
            return _among(coverage_scores(scope).current(), ids)
        terms = {pk: [topic.terms for topic in own] for pk, own in self.own_topics(ids).items()}
        return [Score(a, b, s_similarity(terms[a], terms[b])) for a, b in combinations(ids, 2)]

    def articles(self, outlet_ids: Collection[int]) -> list[ArticleRef]:
        rows = self._of(outlet_ids).analysed_articles().order_by("-day", "-pk")
        fields = "pk", "outlet", "title", "url", "iso_day", "main_topic__topic", "in_story__story"
        rows = rows.annotate(iso_day=Cast("day", CharField()))
        return list(map(ArticleRef._make, rows.values_list(*fields)))

    def topics(self) -> dict[int, TopicLabel]:
        return {
            topic.pk: TopicLabel(topic.pk, str(topic), topic.colour, ", ".join(topic.words[:6]))
            for topic in Topic.objects.defer("profile", "anchor")
        }

    def stories(self) -> CurrentStories:
        return CurrentStories(self.scope)

    def own_topics(self, outlet_ids: Collection[int]) -> dict[int, list[OwnTopic]]:
        """For each outlet, the topics of a word graph of it alone."""
        ids = [outlet.id for outlet in self.outlets if outlet.id in outlet_ids and outlet.articles]
        topics = all_current([own_topics(self._of([pk]), self.settings) for pk in ids])
        return {pk: [] for pk in outlet_ids} | dict(zip(ids, topics, strict=True))

    def _of(self, outlet_ids: Collection[int]) -> Scope:
        return replace(self.scope, outlets=tuple(outlet_ids))


class Pinned(_Comparison):
    def __init__(self, pin: PinnedComparison) -> None:
        self.pin, self.version = pin, pin.version
        self.measure, self.least = pin.matrix["measure"], pin.matrix["least"]
        self.start, self.end = map(date.fromisoformat, pin.matrix["days"])
        self.outlets = list(map(OutletSize._make, pin.matrix["outlets"]))

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        return _among(map(Score._make, self.pin.matrix["scores"][measure]), outlet_ids)

    def articles(self, outlet_ids: Collection[int]) -> list[ArticleRef]:
        articles = map(ArticleRef._make, self.pin.evidence["articles"])
        return [article for article in articles if article.outlet_id in outlet_ids]

    def topics(self) -> dict[int, TopicLabel]:
        return {row[0]: TopicLabel(*row) for row in self.pin.evidence["topics"]}

    def stories(self) -> PinnedStories:
        return PinnedStories(self.pin.evidence["stories"])

    def own_topics(self, outlet_ids: Collection[int]) -> dict[int, list[OwnTopic]]:
        pinned = self.pin.evidence["own_topics"]
        return {pk: list(map(OwnTopic._make, pinned.get(str(pk), ()))) for pk in outlet_ids}


Comparison = Current | Pinned


def _among(scores: Iterable[Score], outlet_ids: Collection[int]) -> list[Score]:
    return [score for score in scores if score.first in outlet_ids and score.second in outlet_ids]


def capture(source: Current, title: str) -> PinnedComparison:
    """An unsaved pin with every figure that the comparison's pages show."""
    if len(title) > LONGEST_TITLE:
        raise UserError(f"A pin’s title can have at most {LONGEST_TITLE} characters.")
    ids = [outlet.id for outlet in source.compared]
    if len(ids) < 2:
        raise UserError("There is not enough to compare, and so nothing to pin.")
    scores = {measure: source.scores(measure, ids) for measure in (source.word_measure, COVERAGE)}
    articles = source.articles(ids)
    topic_ids = {article.topic_id for article in articles}
    language = f" in {language_name(source.scope.language)}" if source.scope.language else ""
    return PinnedComparison(
        title=title or f"{len(ids)} outlets{language}, {source.start} to {source.end}",
        version=source.version,
        settings=asdict(replace(source.settings, stop_words=stop_words())),
        matrix={
            "measure": source.measure,
            "days": [str(source.start), str(source.end)],
            "least": source.least,
            "outlets": source.outlets,
            "scores": scores,
        },
        evidence={
            "articles": articles,
            "topics": [label for label in source.topics().values() if label.id in topic_ids],
            "stories": source.stories().evidence(ids),
            "own_topics": {str(pk): topics for pk, topics in source.own_topics(ids).items()},
        },
    )
