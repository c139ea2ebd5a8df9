"""Pairs of outlets: their ranking, and their topics and words side by side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from models_core.comparison import best_match
from models_core.statistics import Estimate, discoveries, fisher_p_value, share_difference
from topicsite.analysis.comparison import OutletSize, OwnTopic, Score
from topicsite.queries.comparison import Comparison, Current, TopicLabel
from topicsite.queries.exports import Table
from topicsite.support.tables import Row

PAIR_COLUMNS = [
    *("outlet", "articles", "other_outlet", "other_articles"),
    *("measure", "similarity", "low", "high", "from", "to"),
]
DIFFERENCE_COLUMNS = [
    *("topic", "topic_name", "words", "outlet", "articles", "of_articles", "share"),
    *("other_outlet", "other_articles", "other_of_articles", "other_share"),
    *("difference", "low", "high", "from", "to"),
]
_TEST_COLUMNS = ["p_value", "differs"]
MATCH_COLUMNS = ["outlet", "words", "articles", "likest_words", "shared_words", "s_score"]


class Pair(NamedTuple):
    first: OutletSize
    second: OutletSize
    score: Score
    differs: bool | None
    """False if they cannot be told apart, allowing for the number of pairs. None if untested."""


def columns_of(source: Comparison, columns: list[str]) -> list[str]:
    """PAIR_COLUMNS or DIFFERENCE_COLUMNS, with the tests where it has them."""
    return columns + _TEST_COLUMNS if source.has_tests else columns


def _test_values(p_value: float | None, differs: bool | None) -> dict[str, Any]:
    return {"p_value": p_value and float(f"{p_value:.3g}"), "differs": differs}


def ranked_pairs(source: Comparison, most_alike_first: bool = False) -> list[Pair]:
    outlets = {outlet.id: outlet for outlet in source.compared}
    if len(outlets) < 2:
        return []
    scores = source.scores(source.measure, outlets)
    tested = {score: score.p_value for score in scores if score.p_value is not None}
    found = discoveries(list(tested.values())).tolist()
    differs = dict(zip(tested, found, strict=True))
    pairs = [Pair(outlets[s.first], outlets[s.second], s, differs.get(s)) for s in scores]
    if isinstance(source, Current) and source.sides and pairs[0].first.id != source.sides[0].id:
        pairs = [pairs[0]._replace(first=pairs[0].second, second=pairs[0].first)]  # As asked.
    sign = -1 if most_alike_first else 1
    return sorted(pairs, key=lambda p: (p.score.value is None, sign * (p.score.value or 0)))


def overlapping_intervals(pairs: Sequence[Pair]) -> int:
    """How many other pairs have an interval that overlaps the first pair's."""
    low, high = pairs[0].score.low, pairs[0].score.high
    if low is None or high is None:
        return 0
    others = (pair.score for pair in pairs[1:])
    return sum(s.low is not None and s.low <= high and (s.high or 0) >= low for s in others)


def pair_rows(source: Comparison, pairs: Iterable[Pair]) -> Iterator[Row]:
    for first, second, score, differs in pairs:
        figures = (None if figure is None else round(figure, 4) for figure in score[2:5])
        outlets = first.name, first.articles, second.name, second.articles
        values = *outlets, source.measure_name, *figures, source.start, source.end
        yield dict(zip(PAIR_COLUMNS, values, strict=True)) | _test_values(score.p_value, differs)


class Difference(NamedTuple):
    topic: TopicLabel
    counts: tuple[int, int]
    shares: tuple[float, float]
    gap: Estimate
    """The first outlet's share minus the second's."""
    p_value: float
    is_clear: bool
    """Whether it holds at the false discovery rate, among the pair's topics."""

    @property
    def covered_by(self) -> str:
        return "both" if all(self.counts) else "first" if self.counts[0] else "second"

    @property
    def points(self) -> list[str]:
        """The gap and its interval in percentage points."""
        points = (round(100 * figure, 1) for figure in self.gap)
        return [f"{each:+}".replace("-", "−") if each else "0" for each in points]


class Match(NamedTuple):
    number: int
    topic: OwnTopic
    score: float
    closest: OwnTopic | None
    shared: list[str]


def differences(source: Comparison, first: OutletSize, second: OutletSize) -> list[Difference]:
    """Every topic that either covers, the widest gap first. Both must have articles."""
    led, found = source.topic_counts(), []
    for topic in source.topics().values():
        if any(counts := (led[first.id, topic.id], led[second.id, topic.id])):
            shares = counts[0] / first.articles, counts[1] / second.articles
            table = counts[0], first.articles, counts[1], second.articles
            gap, p_value = share_difference(*table), fisher_p_value(*table)
            found.append(Difference(topic, counts, shares, gap, p_value, gap.low * gap.high > 0))
    if source.has_tests:
        clear = discoveries([row.p_value for row in found]).tolist()
        found = [row._replace(is_clear=each) for row, each in zip(found, clear, strict=True)]
    return sorted(found, key=lambda row: (-abs(row.gap.value), row.topic.id))


def difference_rows(
    source: Comparison, outlets: Sequence[OutletSize], found: Iterable[Difference]
) -> Iterator[Row]:
    for topic, counts, shares, gap, p_value, is_clear in found:
        values: list[object] = [topic.id, topic.name, topic.words]
        for outlet, count, share in zip(outlets, counts, shares, strict=True):
            values += [outlet.name, count, outlet.articles, round(share, 4)]
        values += [*(round(figure, 4) for figure in gap), source.start, source.end]
        yield dict(zip(DIFFERENCE_COLUMNS, values, strict=True)) | _test_values(p_value, is_clear)


def matches(topics: Sequence[OwnTopic], others: Sequence[OwnTopic]) -> list[Match]:
    """Each of one outlet's own topics with the closest of the other's."""
    found = []
    for number, topic in enumerate(topics):
        score, other = best_match(topic.terms, [other.terms for other in others])
        closest = None if other is None else others[other]
        written = zip(topic.words, topic.terms, strict=True)
        shared = [word for word, term in written if closest and term in closest.terms]
        found.append(Match(number, topic, score, closest, shared))
    return found


def match_rows(outlet: OutletSize, found: Iterable[Match]) -> Iterator[Row]:
    for _, topic, score, closest, shared in found:
        words, closest_words = ", ".join(topic.words), ", ".join(closest.words if closest else ())
        values = outlet.name, words, len(topic.article_ids), closest_words, ", ".join(shared)
        yield dict(zip(MATCH_COLUMNS, (*values, round(score, 4)), strict=True))


def own_topic_table(of_articles: int) -> Table:
    return Table(
        words=lambda topic: ", ".join(topic.phrases),
        articles=lambda topic: len(topic.article_ids),
        of_articles=lambda _: of_articles,
    )


def article_table(outlet: OutletSize, topics: dict[int, TopicLabel]) -> Table:
    return Table(
        outlet=lambda article: article.outlet or outlet.name,
        title="title",
        url="url",
        day="day",
        topic="topic_id",
        topic_name=lambda article: topics[article.topic_id].name if article.topic_id else None,
    )
