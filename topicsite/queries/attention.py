"""The share of articles and of comments that match a search, over time and by outlet.

Comments go by their article's day, as in every scope.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import compress
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np
from django.db.models import Count, FloatField, Max, Q, QuerySet, Sum
from django.db.models.functions import Cast

from models_core.periods import Timeline
from models_core.statistics import discoveries
from topicsite.analysis.mentions import mentions
from topicsite.analysis.results import Result, all_current
from topicsite.analysis.scope import Scope, outlet_groups
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import has_few_matches, matching
from topicsite.queries.exports import Row
from topicsite.support.errors import UserError

Step = Literal["day", "week", "month"]
MOST_STEPS = 1500
_USUAL_STEPS = 110
# More matching comments than this are counted by a worker.
MOST_COUNTED_AT_ONCE = 10_000
# One article with a long thread says nothing about an outlet's readers.
FEWEST_FOR_RESPONSE = 5


class Hits(NamedTuple):
    """The matches of one query."""

    articles: int
    comments_under: int
    """All the comments under those articles."""
    comments: int | None
    """The comments that match. None while they are being counted."""


class Share(NamedTuple):
    part: int | None
    whole: int

    @property
    def share(self) -> float | None:
        """None where nothing was collected, which is not the same as no attention."""
        return self.part / self.whole if self.whole and self.part is not None else None


@dataclass
class Counts:
    articles: int
    comments: int
    hits: list[Hits]
    """For each query."""

    def of(self, query: int, measure: str) -> Share:
        whole = self.articles if measure == "articles" else self.comments
        return Share(getattr(self.hits[query], measure), whole)

    def figures(self, query: int) -> Row:
        shares = {measure: self.of(query, measure) for measure in Hits._fields}
        row: Row = {"of_articles": self.articles, "of_comments": self.comments}
        for measure, each in shares.items():
            row |= {measure: each.part, f"{measure}_share": each.share}
        return row

    def expected_comments(self, query: int) -> float:
        """Under the matching articles, if they drew as many as the others."""
        return self.comments * (self.of(query, "articles").share or 0)


FIGURE_COLUMNS = [
    *("articles", "of_articles", "articles_share", "comments", "of_comments", "comments_share"),
    *("comments_under", "comments_under_share"),
]
PERIOD_COLUMNS = ["query", "from", "to", "outlets", *FIGURE_COLUMNS]
OUTLET_COLUMNS = ["query", "outlet", "is_group", *FIGURE_COLUMNS, "response", "is_keen"]


@dataclass
class Period(Counts):
    start: date
    end: date
    outlets: int
    """How many have an article in it."""


@dataclass
class OutletCounts(Counts):
    pk: int
    name: str
    members: tuple[int, ...] = ()
    """The outlets, if this is a group."""
    keen: tuple[int, ...] = ()
    """The queries whose articles draw more comments than chance explains."""


@dataclass
class Attention:
    queries: list[str]
    step: str
    total: Counts
    undated: int
    """Articles that are in the total and in their outlets, but in no period."""
    periods: list[Period]
    outlets: list[OutletCounts]

    @property
    def is_counting(self) -> bool:
        return any(hits.comments is None for hits in self.total.hits)

    def response(self, query: int, of: OutletCounts | None = None) -> float | None:
        """Of an outlet, a group, or all."""
        if of and not of.members:
            return _response([of], query)
        outlets = (each for each in self.outlets if not each.members)
        return _response([each for each in outlets if not of or each.pk in of.members], query)

    def period_rows(self, query: int) -> Iterator[Row]:
        for each in self.periods:
            period = {"from": each.start, "to": each.end, "outlets": each.outlets}
            yield {"query": self.queries[query], **period, **each.figures(query)}

    def outlet_rows(self, query: int) -> Iterator[Row]:
        for each in self.outlets:
            outlet = {"pk": each.pk, "outlet": each.name, "is_group": bool(each.members)}
            response = {"response": self.response(query, each), "is_keen": query in each.keen}
            yield {"query": self.queries[query], **outlet, **each.figures(query), **response}


def _response(outlets: list[OutletCounts], query: int) -> float | None:
    """The comments under the matching articles, over those expected within each outlet.

    Against their pooled average, outlets with more readers would decide it.
    """
    heard = [each for each in outlets if each.comments]
    if sum(each.hits[query].articles for each in heard) < FEWEST_FOR_RESPONSE:
        return None
    drawn = sum(each.hits[query].comments_under for each in heard)
    return drawn / sum(each.expected_comments(query) for each in heard)


class _Sums:
    """Cells of a day and an outlet: counts of everything, then the same of what is dated."""

    def __init__(self, cells: Sequence[tuple[Any, ...]], width: int) -> None:
        self.days = np.array([cell[0].toordinal() for cell in cells], dtype=int)
        numbers = np.array([cell[1:] for cell in cells], dtype=int).reshape(-1, 1 + 2 * width)
        self.outlets = numbers[:, 0]
        self.all, self.dated = np.hsplit(numbers[:, 1:], 2)

    def by_outlets(self, sets: Sequence[Sequence[int]]) -> list[list[int]]:
        return [self.all[np.isin(self.outlets, each)].sum(axis=0).tolist() for each in sets]

    def places(self, starts: list[date]) -> np.ndarray:
        """The period of each cell. One with only undated articles may lie outside of all."""
        ordinals = [day.toordinal() for day in starts]
        return np.maximum(np.searchsorted(ordinals, self.days, side="right") - 1, 0)

    def outlets_by_period(self, starts: list[date]) -> Counter[int]:
        cells = np.column_stack([self.places(starts), self.outlets])[self.dated[:, 0] > 0]
        return Counter(np.unique(cells, axis=0)[:, 0].tolist())

    def by_period(self, starts: list[date]) -> list[list[int]]:
        sums = np.zeros((len(starts) or 1, self.dated.shape[1]), dtype=int)
        np.add.at(sums, self.places(starts), self.dated)
        return sums[: len(starts)].tolist()


def _article_sums(articles: QuerySet[Article]) -> _Sums:
    dated = Q(published__isnull=False)
    cells = articles.order_by().values_list("day", "outlet")
    counted = cells.annotate(
        all=Count("pk"),
        all_comments=Sum("comment_count"),
        dated=Count("published"),
        dated_comments=Sum("comment_count", filter=dated, default=0),
    )
    return _Sums(list(counted), width=2)


def attention(
    queries: list[str],
    scope: Scope,
    step: str = "",
    read: Callable[[list[Result[Any]]], list[Any]] = all_current,
) -> Attention:
    """`read` gives the values of stored results, or None for one that the caller can do without."""
    articles = scope.articles()
    whole = _article_sums(articles)
    timeline = _timeline(whole, scope, step)
    starts = timeline.first_days() if timeline else []
    found = [_article_sums(matching(articles, query, scan=True)) for query in queries]
    slow = [q for q in queries if not has_few_matches(Comment, q, MOST_COUNTED_AT_ONCE)]
    stored = dict(zip(slow, read([mentions(query, scope) for query in slow]), strict=True))
    cells = (stored[q] if q in stored else mentions.compute(q, scope) for q in queries)
    said = [None if each is None else _Sums(each, width=1) for each in cells]

    def counts(
        rows_of: Callable[[_Sums], list[list[int]]],
    ) -> Iterator[tuple[int, int, list[Hits]]]:
        parts = [
            (rows_of(in_articles), in_comments and rows_of(in_comments))
            for in_articles, in_comments in zip(found, said, strict=True)
        ]
        for at, (article_count, comment_count) in enumerate(rows_of(whole)):
            hits = [Hits._make([*one[at], other[at][0] if other else None]) for one, other in parts]
            yield article_count, comment_count, hits

    ends = [day - timedelta(1) for day in starts[1:]] + ([timeline.end] if timeline else [])
    active = whole.outlets_by_period(starts)
    periods = [
        Period(*each, starts[at], ends[at], active[at])
        for at, each in enumerate(counts(lambda sums: sums.by_period(starts)))
    ]
    named = list(_outlets_and_groups(scope))
    sets = [members or (pk,) for pk, _, members in named]
    outlets = [
        OutletCounts(*each, *named[at])
        for at, each in enumerate(counts(lambda sums: sums.by_outlets(sets)))
        if each[0]
    ]
    _mark_keen([each for each in outlets if not each.members], articles)
    total = Counts(*next(counts(lambda sums: [sums.all.sum(axis=0).tolist()])))
    undated = total.articles - sum(period.articles for period in periods)
    return Attention(queries, timeline.step if timeline else step, total, undated, periods, outlets)


def _mark_keen(outlets: list[OutletCounts], articles: QuerySet[Article]) -> None:
    """Tests each response against as many articles drawn at random from the same outlet.

    The outlet's longest thread is taken off first, since a normal tail would make too much of it.
    """
    tested = [
        (o, at) for o in outlets for at in range(len(o.hits)) if _response([o], at) is not None
    ]
    if not tested:
        return
    size = Cast("comment_count", FloatField())
    rows = articles.order_by().values_list("outlet").annotate(sum=Sum(size * size), most=Max(size))
    sizes = {pk: (squares, longest) for pk, squares, longest in rows}

    def p_value(outlet: OutletCounts, query: int) -> float:
        (squares, longest), hits, count = sizes[outlet.pk], outlet.hits[query], outlet.articles
        variance = squares / count - (outlet.comments / count) ** 2
        variance *= hits.articles * (count - hits.articles) / (count - 1)
        excess = hits.comments_under - outlet.expected_comments(query) - longest
        return NormalDist(0, variance**0.5).cdf(-excess) if variance > 0 else 1

    found = discoveries([p_value(*each) for each in tested])
    for outlet, query in compress(tested, found):
        outlet.keen += (query,)


def _outlets_and_groups(scope: Scope) -> Iterator[tuple[int, str, tuple[int, ...]]]:
    names = dict(scope.covered_outlets().values_list("pk", "name"))
    yield from (g for g in outlet_groups() if g.outlets and set(g.outlets) <= names.keys())
    yield from ((pk, name, ()) for pk, name in names.items())


def _timeline(whole: _Sums, scope: Scope, step: str) -> Timeline | None:
    days = whole.days[whole.dated[:, 0] > 0]
    if not len(days):
        return None
    start = scope.start or date.fromordinal(days.min())
    end = scope.end or date.fromordinal(days.max())
    timeline = Timeline(start, end, step) if step else Timeline.of(start, end, _USUAL_STEPS)
    if timeline.length > MOST_STEPS:
        raise UserError(
            f"These dates span over {MOST_STEPS:,} {timeline.step}s: choose fewer, or longer steps."
        )
    return timeline
