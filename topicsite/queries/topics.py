"""How much each topic is covered, which are rising, and one topic's share over time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from models_core.periods import Timeline, even_totals
from models_core.statistics import rise_z_score
from topicsite.analysis.models.topics import ArticleTopic, Topic, TopicSnapshot
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.labels import leading_phrases, name_among
from topicsite.corpus.models import Article
from topicsite.queries.exports import Row, Table

MOST_OUTLETS = 12
_STEPS_OF_THE_TOTAL, _STEPS_BY_OUTLET = 60, 16


@dataclass
class TopicTrend:
    topic: Topic
    words: list[str]
    series: list[int]
    articles: int
    of_articles: int
    comments: int
    recent_from: date
    recent_share: float | None = None
    earlier_share: float | None = None
    rise: float = 0
    """In standard errors, or 0 for a topic that is not rising."""

    @property
    def name(self) -> str:
        return name_among(self.topic, self.words)

    @property
    def share(self) -> float:
        return self.articles / self.of_articles


TOPIC_TABLE = Table(
    *("topic", "words", "articles", "of_articles", "share", "comments"),
    *("recent_from", "recent_share", "earlier_share"),
    topic="name",
    words=lambda trend: ", ".join(trend.words),
    rising=lambda trend: bool(trend.rise),
)


class TopicCoverage(NamedTuple):
    trends: list[TopicTrend]
    """The topics with most articles first."""
    articles: int = 0
    recent_from: date | None = None

    @property
    def without_topic(self) -> int:
        return self.articles - sum(trend.articles for trend in self.trends)

    @property
    def rising(self) -> list[TopicTrend]:
        return sorted((t for t in self.trends if t.rise), key=lambda trend: -trend.rise)


def topics_in_use() -> list[Topic]:
    topics = Topic.objects.filter(pk__in=ArticleTopic.objects.values("topic"))
    return sorted(topics, key=lambda topic: str(topic).casefold())


def topic_coverage(scope: Scope) -> TopicCoverage:
    """The latest quarter of the days that have articles is compared with the days before it."""
    by_day = scope.analysed_articles().values_list("main_topic__topic", "day")
    daily = list(by_day.annotate(Count("pk"), Sum("comment_count")))
    if not daily:
        return TopicCoverage([])
    first, last = min(row[1] for row in daily), max(row[1] for row in daily)
    recent_days = max(1, round(((last - first).days + 1) / 4))
    recent_from = date.fromordinal(last.toordinal() + 1 - recent_days)

    counts, comments, recent = defaultdict(list), Counter[int](), Counter[int]()
    for topic_id, day, article_count, comment_count in daily:
        counts[topic_id].append((day, article_count))
        comments[topic_id] += comment_count
        recent[topic_id] += article_count if day >= recent_from else 0
    total, all_recent = sum(row[2] for row in daily), recent.total()

    trends, words_of = [], words_between(scope.start, scope.end)
    for pk, topic in Topic.objects.in_bulk(counts.keys() - {None}).items():
        words, series = words_of.get(pk, topic.words), even_totals(counts[pk], first, last)
        trend = TopicTrend(topic, words, series, sum(series), total, comments[pk], recent_from)
        if all_earlier := total - all_recent:
            earlier = trend.articles - recent[pk]
            trend.recent_share, trend.earlier_share = recent[pk] / all_recent, earlier / all_earlier
            trend.rise = rise_z_score(recent[pk], all_recent, earlier, all_earlier)
        trends.append(trend)
    trends.sort(key=lambda trend: (-trend.articles, trend.topic.pk))
    return TopicCoverage(trends, total, recent_from)


def snapshots_between(start: date | None, end: date | None) -> QuerySet[TopicSnapshot]:
    snapshots = TopicSnapshot.objects.filter(
        period__last_day__gte=start or date.min, period__first_day__lte=end or date.max
    )
    return snapshots.defer("terms", "signature").order_by("period__first_day", "pk")


def words_between(start: date | None, end: date | None) -> dict[int, list[str]]:
    """Each topic's words in those days, which may differ from its words over all time."""
    snapshots = defaultdict(list)
    for snapshot in snapshots_between(start, end):
        snapshots[snapshot.topic_id].append(snapshot)
    return {topic_id: leading_phrases(its) for topic_id, its in snapshots.items()}


class Proportion(NamedTuple):
    articles: int
    of_articles: int

    @property
    def share(self) -> float:
        return self.articles / self.of_articles


class Series(NamedTuple):
    """A topic's share over time, in one outlet or in all."""

    outlet_id: int | None
    name: str
    timeline: Timeline
    steps: dict[date, Proportion]
    """By first day, in order. A step without any article is absent."""


SERIES_COLUMNS = ["outlet", "from", "to", "articles", "of_articles", "share"]


def series_rows(series: Iterable[Series]) -> Iterator[Row]:
    for _, name, timeline, steps in series:
        for day, step in steps.items():
            values = name, day, timeline.last_day(day), *step, step.share
            yield dict(zip(SERIES_COLUMNS, values, strict=True))


class TopicHistory(NamedTuple):
    whole: Proportion
    outlet_count: int
    comments: int
    other_comments: int
    total: Series
    outlets: list[Series]
    """Those with most articles on the topic."""

    @property
    def comments_per_article(self) -> float:
        return self.comments / self.whole.articles

    @property
    def other_comments_per_article(self) -> float | None:
        others = self.whole.of_articles - self.whole.articles
        return self.other_comments / others if others else None


def topic_history(topic: Topic, scope: Scope) -> TopicHistory | None:
    """None if the topic has no article in the scope."""
    on_topic = _daily_by_outlet(replace(scope, topic=topic.pk).articles())
    if not on_topic:
        return None
    sizes = {pk: sum(count for _, count in counts) for pk, counts in on_topic.items()}
    leading = sorted(sizes, key=lambda pk: (-sizes[pk], pk))[:MOST_OUTLETS]

    everything = scope.analysed_articles()
    daily = list(everything.values_list("day").annotate(Count("pk")))
    published = _daily_by_outlet(everything.filter(outlet__in=leading))
    comments = everything.aggregate(
        all=Sum("comment_count"), own=Sum("comment_count", filter=Q(main_topic__topic=topic))
    )

    first, last = min(daily)[0], max(daily)[0]
    coarse = Timeline.of(first, last, _STEPS_BY_OUTLET)
    fine = Timeline.of(first, last, _STEPS_OF_THE_TOTAL)
    names = dict(scope.covered_outlets().values_list("pk", "name"))
    all_on_topic = [each for counts in on_topic.values() for each in counts]
    return TopicHistory(
        whole=Proportion(sum(sizes.values()), sum(count for _, count in daily)),
        outlet_count=len(sizes),
        comments=comments["own"],
        other_comments=comments["all"] - comments["own"],
        total=Series(None, "All", fine, _shares(fine, all_on_topic, daily)),
        outlets=[
            Series(pk, names[pk], coarse, _shares(coarse, on_topic[pk], published[pk]))
            for pk in leading
        ],
    )


def _daily_by_outlet(articles: QuerySet[Article]) -> dict[int, list[tuple[date, int]]]:
    counts = defaultdict(list)
    for outlet_id, day, count in articles.values_list("outlet", "day").annotate(Count("pk")):
        counts[outlet_id].append((day, count))
    return counts


def _shares(
    timeline: Timeline, on_topic: Iterable[tuple[date, int]], published: Iterable[tuple[date, int]]
) -> dict[date, Proportion]:
    own = timeline.totals(on_topic)
    return {day: Proportion(own[day], total) for day, total in timeline.totals(published).items()}
