"""Who did not report a story, and the stories that an outlet did not report: its blind spots."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    IntegerField,
    Max,
    Min,
    OuterRef,
    Subquery,
    Sum,
    When,
)

from topicsite.analysis.features import TERMS
from topicsite.analysis.models.stories import CloseArticle, Story, StoryArticle, StoryGrouping
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Outlet
from topicsite.queries.exports import Table
from topicsite.queries.stories import is_whole_in, stories_in
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

BLIND_SPOT_COLUMNS = ["not_covered_by", "story", "outlets", "articles"]
SILENT, CLOSE, UNCOLLECTED = "did not report it", "has something close", "not being collected"

_NEAR_DAYS, _FEWEST_ARTICLES = 7, 3


def _widened(first: date, last: date) -> tuple[date, date]:
    """By a week on each side, as far as the calendar goes."""
    start, end = first.toordinal() - _NEAR_DAYS, last.toordinal() + _NEAR_DAYS
    return date.fromordinal(max(start, 1)), date.fromordinal(min(end, date.max.toordinal()))


class Collecting:
    """When outlets were being collected. It goes by their articles, since a file has no log."""

    def __init__(self, first: date, last: date, outlets: Collection[int] = ()) -> None:
        is_read = Exists(TERMS.stored().filter(article=OuterRef("pk")))
        read = Scope(tuple(outlets), *_widened(first, last)).articles().filter(is_read)
        counts = read.values_list("outlet", "language", "day").annotate(Count("pk"))
        self._days: dict[tuple[int, str], list[int]] = defaultdict(list)
        for outlet, language, day, count in counts.order_by("day"):
            self._days[outlet, language] += [day.toordinal()] * min(count, _FEWEST_ARTICLES)

    def covers(self, outlet: int, language: str, first_day: date, last_day: date) -> bool:
        """Of its articles within a week, some are before, after, and a day from either end."""
        days, first, last = (
            self._days[outlet, language],
            first_day.toordinal(),
            last_day.toordinal(),
        )

        def count(start: int, end: int) -> int:
            return bisect_right(days, end) - bisect_left(days, start)

        parts = [(first - _NEAR_DAYS, first), (last, last + _NEAR_DAYS)]
        parts += [(day - 1, day + 1) for day in (first, last)]
        is_enough = count(first - _NEAR_DAYS, last + _NEAR_DAYS) >= _FEWEST_ARTICLES
        return is_enough and all(count(*part) for part in parts)


class Absence(NamedTuple):
    outlet: Outlet
    finding: str
    closest: Article | None
    articles: int
    """Those that it has in `days_around` the story: what the finding rests on."""


ABSENCE_TABLE = Table(
    outlet="outlet.name",
    finding="finding",
    articles_then="articles",
    closest_title=lambda each: each.closest and each.closest.title,
    closest_url=lambda each: each.closest and each.closest.url,
)


def days_around(story: Story) -> Scope:
    return Scope((), *_widened(story.first_day, story.last_day), language=story.language)


def absences(story: Story) -> list[Absence]:
    """Each outlet that has no article in the story. None before its analysis has looked."""
    if not story.fingerprint:
        return []
    articles = Article.objects.filter(close_to__story=story).defer("text").order_by("-day")
    close = {article.outlet_id: article for article in articles}
    days = story.first_day, story.last_day
    collecting, found = Collecting(*days), []
    stored = dict(days_around(story).articles().values_list("outlet").annotate(Count("pk")))
    for outlet in Outlet.objects.exclude(pk__in=story.members.values("article__outlet")):
        finding = SILENT if collecting.covers(outlet.pk, story.language, *days) else UNCOLLECTED
        closest = close.get(outlet.pk)
        found.append(
            Absence(outlet, CLOSE if closest else finding, closest, stored.get(outlet.pk, 0))
        )
    return found


class BlindSpot(NamedTuple):
    id: int
    title: str
    outlets: int
    articles: int
    """Both are of the chosen days alone."""


class Report(NamedTuple):
    """One of the articles that a blind spot counts."""

    id: int
    outlet_id: int
    outlet: str
    title: str
    url: str
    day: str

    @property
    def date(self) -> date:
        return date.fromisoformat(self.day)


REPORT_TABLE = Table("outlet", "title", "url", "day")


class CurrentStories:
    """The stories of a comparison's days, whichever outlets ran them."""

    def __init__(self, scope: Scope) -> None:
        self.scope = replace(scope, outlets=())

    @property
    def version(self) -> object:
        """Changes when the blind spots may have."""
        size = Sum(F("pk") * (F("article_count") + F("outlet_count")))
        grouped = StoryGrouping.objects.values_list("days", flat=True).first() or {}
        first, last = map(str, _widened(*self._days))
        days = sorted(each for each in grouped.items() if first <= each[0] <= last)
        return stories_in(self.scope).aggregate(size=size), days

    def missed(
        self, outlet_id: int, rival_id: int | None = None, least: int = 1
    ) -> Iterator[BlindSpot]:
        """Those that the rival ran, and at least so many outlets: the most widely covered first."""
        stories = stories_in(replace(self.scope, outlets=(rival_id,) if rival_id else ()))
        reported = StoryArticle.objects.filter(article__outlet=outlet_id).values("story")
        close = CloseArticle.objects.filter(article__outlet=outlet_id).values("story")
        stories = stories.exclude(pk__in=reported).exclude(pk__in=close)
        counted = stories.exclude(fingerprint="").annotate(
            outlets=self._count("outlet_count", Count("article__outlet", distinct=True)),
            articles=self._count("article_count", Count("pk")),
        )
        rows = counted.filter(outlets__gte=least).order_by("-outlets", "-articles", "pk")
        collecting = Collecting(*self._days, [outlet_id])
        fields = "language", "first_day", "last_day", *BlindSpot._fields
        for language, first, last, *spot in rows.values_list(*fields).iterator(200):
            if collecting.covers(outlet_id, language, first, last):
                yield BlindSpot(*spot)

    def reports(self, story_id: int) -> tuple[str, list[Report]]:
        """The story's title, and the articles that are counted for it."""
        title = Story.objects.filter(pk=story_id).values_list("title", flat=True).first()
        return title or "", self._reports([story_id])[story_id]

    def evidence(self, outlet_ids: Collection[int]) -> list[Any]:
        """What `PinnedStories` needs for every pair of those outlets."""
        missed_by = defaultdict(list)
        for outlet_id in outlet_ids:
            for spot in self.missed(outlet_id):
                missed_by[spot.id, spot.title].append(outlet_id)
        reports = self._reports(pk for pk, _ in missed_by)
        return [
            (pk, title, outlets, reports[pk])
            for (pk, title), outlets in sorted(missed_by.items())
            if any(report.outlet_id in outlet_ids for report in reports[pk])
        ]

    @cached_property
    def _days(self) -> tuple[date, date]:
        """Of the whole stories, which may run out of the chosen days."""
        days = stories_in(self.scope).aggregate(first=Min("first_day"), last=Max("last_day"))
        return days["first"] or date.min, days["last"] or date.min

    def _count(self, stored: str, count: Count) -> Case:
        members = StoryArticle.objects.filter(self.scope.condition("article"), story=OuterRef("pk"))
        counted = Subquery(members.values("story").annotate(n=count).values("n"))
        return Case(
            When(is_whole_in(self.scope), then=stored), default=counted, output_field=IntegerField()
        )

    def _reports(self, story_ids: Iterable[int]) -> dict[int, list[Report]]:
        found = defaultdict(list)
        fields = "in_story__story", "day", "pk", "outlet", "outlet__name", "title", "url"
        for batch in batched(story_ids):
            articles = self.scope.articles().filter(in_story__story__in=batch)
            for story, day, *values in articles.order_by("day", "pk").values_list(*fields):
                found[story].append(Report._make([*values, str(day)]))
        return found


class PinnedStories:
    """The same from a pin, which keeps the articles that it counted."""

    def __init__(self, evidence: list[Any]) -> None:
        self._stories = {pk: rest for pk, *rest in evidence}

    def missed(self, outlet_id: int, rival_id: int) -> Iterator[BlindSpot]:
        spots = []
        for pk, (title, missed_by, reports) in self._stories.items():
            outlets = {Report._make(row).outlet_id for row in reports}
            if outlet_id in missed_by and rival_id in outlets:
                spots.append(BlindSpot(pk, title, len(outlets), len(reports)))
        return iter(sorted(spots, key=lambda spot: (-spot.outlets, -spot.articles, spot.id)))

    def reports(self, story_id: int) -> tuple[str, list[Report]]:
        title, _, reports = self._stories.get(story_id, ("", [], []))
        return title, list(map(Report._make, reports))


def blind_spot_rows(outlet: str, spots: Iterable[BlindSpot]) -> Iterator[Row]:
    for _, *values in spots:
        yield dict(zip(BLIND_SPOT_COLUMNS, (outlet, *values), strict=True))
