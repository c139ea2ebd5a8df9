"""One topic's share of coverage over time, in all and by outlet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.dashboard.topics.queries import analysed
from topicsite.dashboard.topics.timeline import Timeline
from topicsite.support.tables import Row

MOST_OUTLETS = 12
COLUMNS = ["outlet", "from", "to", "articles", "of_articles", "share"]
_STEPS_OF_THE_TOTAL, _STEPS_BY_OUTLET = 60, 16


@dataclass
class Tally:
    articles: int = 0
    of_articles: int = 0

    @property
    def share(self) -> float:
        return self.articles / self.of_articles


class Series(NamedTuple):
    outlet_id: int | None
    name: str
    timeline: Timeline
    steps: dict[date, Tally]
    """By first day, in order. A step without any article is absent."""


class History(NamedTuple):
    whole: Tally
    outlet_count: int
    comments: int
    other_comments: int
    total: Series
    outlets: list[Series]
    """Those with most articles on the topic."""

    @property
    def comments_an_article(self) -> float:
        return self.comments / self.whole.articles

    @property
    def others_comments_an_article(self) -> float | None:
        others = self.whole.of_articles - self.whole.articles
        return self.other_comments / others if others else None


def topic_history(topic: Topic, scope: Scope) -> History | None:
    """None if the topic has no article in the scope."""
    members = scope.articles().filter(main_topic__topic=topic)
    on_topic = list(members.values_list("outlet", "day").annotate(Count("pk")))
    if not on_topic:
        return None
    ranking: dict[int, int] = defaultdict(int)
    for outlet_id, _, articles in on_topic:
        ranking[outlet_id] += articles
    leading = sorted(ranking, key=lambda pk: (-ranking[pk], pk))[:MOST_OUTLETS]

    everything = analysed(scope)
    daily = list(everything.values_list("day").annotate(Count("pk")))
    by_outlet = everything.filter(outlet__in=leading).values_list("outlet", "day")
    published = list(by_outlet.annotate(Count("pk")))
    comments = everything.aggregate(
        all=Sum("comment_count"), own=Sum("comment_count", filter=Q(main_topic__topic=topic))
    )

    first, last = min(daily)[0], max(daily)[0]
    coarse = Timeline.of(first, last, _STEPS_BY_OUTLET)
    fine = Timeline.of(first, last, _STEPS_OF_THE_TOTAL)
    names = dict(scope.covered_outlets().values_list("pk", "name"))
    total = _steps(fine, (row[1:] for row in on_topic), daily)
    outlets = [
        Series(pk, names[pk], coarse, _steps(coarse, _of(pk, on_topic), _of(pk, published)))
        for pk in leading
    ]
    return History(
        whole=Tally(sum(ranking.values()), sum(articles for _, articles in daily)),
        outlet_count=len(ranking),
        comments=comments["own"],
        other_comments=comments["all"] - comments["own"],
        total=Series(None, "All", fine, total),
        outlets=outlets,
    )


def rows(series: Iterable[Series]) -> Iterator[Row]:
    for _, name, timeline, steps in series:
        for day, tally in steps.items():
            counts = tally.articles, tally.of_articles, tally.share
            yield dict(zip(COLUMNS, (name, day, timeline.last_day(day), *counts), strict=True))


def _of(outlet_id: int, counts: Iterable[tuple[int, date, int]]) -> Iterator[tuple[date, int]]:
    return ((day, articles) for outlet, day, articles in counts if outlet == outlet_id)


def _steps(
    timeline: Timeline, on_topic: Iterable[tuple[date, int]], published: Iterable[tuple[date, int]]
) -> dict[date, Tally]:
    steps: dict[date, Tally] = defaultdict(Tally)
    for day, articles in sorted(published):
        steps[timeline.first_day(day)].of_articles += articles
    for day, articles in on_topic:
        steps[timeline.first_day(day)].articles += articles
    return dict(steps)
