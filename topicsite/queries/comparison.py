"""A comparison of outlets, from the database or from a pin. Its parts are plain data to pin."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, replace
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from django.http import Http404

from models_core.comparison import FEWEST_ARTICLES, s_similarity
from models_core.text.language import language_name
from models_core.wordgraph.settings import Settings
from topicsite import __version__
from topicsite.analysis.comparison import (
    ALL_OTHERS,
    MOST_OUTLETS,
    Coverage,
    OutletSize,
    OwnTopic,
    Score,
    Side,
    analysis_version,
    count_coverage,
    coverage_scores,
    own_topics,
    pair_score,
)
from topicsite.analysis.models.topics import PinnedComparison, Topic
from topicsite.analysis.results import all_current, digest
from topicsite.analysis.scope import Scope, outlet_groups
from topicsite.analysis.topics.labels import stop_words
from topicsite.corpus.models import Article, Outlet
from topicsite.queries.blind_spots import CurrentStories, PinnedStories
from topicsite.support.bulk import batched
from topicsite.support.errors import UserError

COVERAGE, WORDS, OVERLAPPING = "coverage", "words", "overlapping"
MEASURES = {
    COVERAGE: "Shares of coverage",
    WORDS: "Topic words (S score)",
    OVERLAPPING: "Overlapping topics (S score)",
}
LONGEST_TITLE = 200
MOST_PINNED = 15_000
"""A page reads a pin's list of articles whole."""


class SideKeys:
    """A side in an address: 12 for an outlet, g3 for a group, or all. Also a path converter."""

    regex = "all|g?[1-9][0-9]{0,17}"

    @staticmethod
    def to_python(key: str) -> int:
        return ALL_OTHERS if key == "all" else int(key.replace("g", "-"))

    @staticmethod
    def to_url(side_id: int) -> str:
        return "all" if side_id == ALL_OTHERS else str(side_id).replace("-", "g")


def all_sides() -> list[Side]:
    """The groups, the outlets, and all outlets together."""
    outlets = [Side(pk, name, (pk,)) for pk, name in Outlet.objects.values_list("pk", "name")]
    groups = [Side(-group.id, group.name, group.outlets) for group in outlet_groups()]
    everything = Side(ALL_OTHERS, "all other outlets", tuple(sorted(each.id for each in outlets)))
    return [*(group for group in groups if group.outlets), *outlets, everything]


def two_sides(first: int, second: int) -> tuple[Side, Side]:
    """No outlet is on both: it stays with a side that the other contains, else with neither."""
    known = {side.id: side for side in all_sides()}
    if first not in known or second not in known:
        raise Http404
    if known[first].outlets == known[second].outlets:
        raise UserError("Choose two different outlets or groups.")

    def apart(side: Side, other: Side) -> Side:
        own = tuple(pk for pk in side.outlets if pk not in other.outlets)
        if own in ((), side.outlets):
            return side
        name = side.name if side.id == ALL_OTHERS else f"{side.name} (without {other.name})"
        return Side(side.id, name, own)

    return apart(known[first], known[second]), apart(known[second], known[first])


def scope_of_sides(scope: Scope, sides: Collection[Side]) -> Scope:
    outlets = tuple(pk for side in sides for pk in side.outlets)
    groups = (group for group in outlet_groups() if -group.id in (side.id for side in sides))
    return replace(scope, outlets=outlets, groups=tuple(groups))


class ArticleRef(NamedTuple):
    id: int
    side_id: int
    title: str
    url: str
    day: str
    topic_id: int | None
    story_id: int | None
    outlet: str = ""
    """Its own, where the side is a group. Pins made before there were groups lack it."""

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
    has_tests = True
    """Not a pin made with Morisita's overlap and bare intervals, which is shown as it was then."""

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

    def __init__(
        self,
        scope: Scope,
        measure: str = COVERAGE,
        least: int = 0,
        sides: tuple[Side, Side] | None = None,
    ) -> None:
        """Of the scope's outlets, each with each; or of two sides, in place of its outlets."""
        self.scope, self.sides = scope_of_sides(scope, sides) if sides else scope, sides
        self.measure, self.least, self.words = measure, max(least, FEWEST_ARTICLES), scope.words
        self.settings = Settings(method="cpm" if measure == OVERLAPPING else "leiden")

    @cached_property
    def coverage(self) -> Coverage:
        if not self.sides:
            is_alone = len(self.scope.outlets) == 1
            return count_coverage(self.scope) if is_alone else coverage_scores(self.scope).current()
        ids = {side.id for side in self.sides}
        if min(ids) > 0:
            # A pair's figures do not depend on the other outlets, so those of the map may serve.
            whole, is_current = coverage_scores(replace(self.scope, outlets=())).latest()
            if whole and is_current and (scores := _among(whole.scores, ids)):
                outlets = [outlet for outlet in whole.outlets if outlet.id in ids]
                return whole._replace(outlets=outlets, scores=scores)
        return pair_score(self.scope, self.sides).current()

    @property
    def outlets(self) -> list[OutletSize]:  # type: ignore[override]
        return self.coverage.outlets

    @property
    def start(self) -> date | None:
        """A figure to cite names its days."""
        return self.scope.start or min(self._days, default=None)

    @property
    def end(self) -> date | None:
        return self.scope.end or max(self._days, default=None)

    @property
    def query(self) -> str:
        """The query string for its scope and sides."""
        if not self.sides:
            return self.scope.query
        first, second = (SideKeys.to_url(side.id) for side in self.sides)
        return f"{replace(self.scope, outlets=()).query}&first={first}&second={second}"

    @property
    def fingerprint(self) -> str:
        """Changes when any figure or name that a pin would keep does, without working them out."""
        return digest(
            (analysis_version(), self.version, self.settings),
            (self.start, self.end, self.outlets),
            self.stories().version,
            sorted(self.topics().values()),
        )

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        """For each pair of those outlets."""
        ids = [outlet.id for outlet in self.outlets if outlet.id in outlet_ids]
        if measure == COVERAGE:
            return _among(self.coverage.scores, ids)
        terms = {pk: [topic.terms for topic in own] for pk, own in self.own_topics(ids).items()}
        return [Score(a, b, s_similarity(terms[a], terms[b])) for a, b in combinations(ids, 2)]

    def topic_counts(self) -> Counter[tuple[int, int]]:
        """Articles, by side and topic."""
        ids = {outlet.id for outlet in self.compared}
        return Counter({row[:2]: row[2] for row in self.coverage.topics if row[0] in ids})

    def article_ids(self, side_id: int, topic_id: int | None = None) -> Any:
        """Newest first, as a query that sorts the keys alone."""
        rows = replace(self._of([side_id]), topic=topic_id).analysed_articles()
        return rows.order_by("-day", "-pk").values_list("pk", flat=True)

    def articles(self, side_id: int, ids: Iterable[int]) -> Iterator[ArticleRef]:
        """In the order given."""
        fields = "pk", "title", "url", "day", "main_topic__topic", "in_story__story", "outlet__name"
        for batch in batched(ids):
            rows = {
                row[0]: row for row in Article.objects.filter(pk__in=batch).values_list(*fields)
            }
            for pk, title, url, day, *rest in (rows[pk] for pk in batch if pk in rows):
                yield ArticleRef(pk, side_id, title, url, day.isoformat(), *rest)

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

    @cached_property
    def _days(self) -> list[date]:
        return [day for each in self.outlets for day in self.coverage.days.get(each.id, ())]

    def _of(self, side_ids: Collection[int]) -> Scope:
        members = {side.id: side.outlets for side in self.sides or ()}
        return replace(
            self.scope, outlets=tuple(o for pk in side_ids for o in members.get(pk, [pk]))
        )


class Pinned(_Comparison):
    def __init__(self, pin: PinnedComparison) -> None:
        self.pin, self.version = pin, pin.version
        self.measure, self.least = pin.matrix["measure"], pin.matrix["least"]
        self.start, self.end = map(date.fromisoformat, pin.matrix["days"])
        self.outlets = list(map(OutletSize._make, pin.matrix["outlets"]))
        self.has_tests, self.words = "topics" in pin.matrix, pin.matrix.get("words", "")

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        return _among((Score(*row) for row in self.pin.matrix["scores"][measure]), outlet_ids)

    def topic_counts(self) -> Counter[tuple[int, int]]:
        if "topics" in self.pin.matrix:
            return Counter({(side, topic): n for side, topic, n in self.pin.matrix["topics"]})
        articles = self._articles.values()
        return Counter((each.side_id, each.topic_id) for each in articles if each.topic_id)

    def article_ids(self, side_id: int, topic_id: int | None = None) -> Any:
        if not self._articles:
            raise UserError(f"A pin of over {MOST_PINNED:,} articles keeps their counts alone.")
        own = (each for each in self._articles.values() if each.side_id == side_id)
        return [each.id for each in own if topic_id in (None, each.topic_id)]

    def articles(self, side_id: int, ids: Iterable[int]) -> Iterator[ArticleRef]:
        return (self._articles[pk] for pk in ids if pk in self._articles)

    @cached_property
    def _articles(self) -> dict[int, ArticleRef]:
        return {row[0]: ArticleRef(*row) for row in self.pin.evidence["articles"]}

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
    is_listed = sum(outlet.articles for outlet in source.compared) <= MOST_PINNED
    articles = [
        row for pk in ids if is_listed for row in source.articles(pk, source.article_ids(pk))
    ]
    counts = source.topic_counts()
    topic_ids = {topic_id for _, topic_id in counts}
    names = " and ".join(outlet.name[:60] for outlet in source.sides or source.compared)
    names = names if len(ids) == 2 else f"{len(ids)} outlets"
    language = f" in {language_name(source.scope.language)}" if source.scope.language else ""
    return PinnedComparison(
        title=title or f"{names}{language}, {source.start} to {source.end}",
        version=source.version,
        settings=asdict(replace(source.settings, stop_words=stop_words())),
        matrix={
            "measure": source.measure,
            "days": [str(source.start), str(source.end)],
            "least": source.least,
            "outlets": source.outlets,
            "scores": scores,
            "topics": [(*key, count) for key, count in counts.items()],
            "words": source.words,
        },
        evidence={
            "articles": articles,
            "topics": [label for label in source.topics().values() if label.id in topic_ids],
            "stories": source.stories().evidence(ids),
            "own_topics": {str(pk): topics for pk, topics in source.own_topics(ids).items()},
        },
    )
