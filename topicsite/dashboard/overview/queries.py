"""The overview's own figures. Rising topics and big stories come from those features."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Sum

from topicsite.analysis.models.linking import Hotspot
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Outlet
from topicsite.dashboard.common.voices import VoicedHotspot, with_voices
from topicsite.support.tables import Row

HOTTEST_COUNT = 8
MOST_COLUMNS = 31
HOTTEST_COLUMNS = ["outlet", "title", "url", "sentence", "heat", "comment_count", "comments"]
ACTIVITY_COLUMNS = ["outlet", "articles", "comments", "latest", "articles_over_time"]


def hottest_sentences(scope: Scope) -> list[VoicedHotspot]:
    """One an article, so that a single busy thread does not fill the page."""
    hottest = Hotspot.objects.filter(scope.condition("article"), rank=1).order_by(
        "-heat", "article"
    )
    chosen = hottest.filter(pk__in=list(hottest.values_list("pk", flat=True)[:HOTTEST_COUNT]))
    return with_voices(
        chosen.select_related("sentence", "article__outlet").defer("article__text"), 2
    )


def hottest_rows(scope: Scope) -> Iterator[Row]:
    for hotspot, comments in hottest_sentences(scope):
        yield {
            "outlet": hotspot.article.outlet.name,
            "title": hotspot.article.title,
            "url": hotspot.article.url,
            "sentence": hotspot.sentence.text,
            "heat": hotspot.heat,
            "comment_count": hotspot.comment_count,
            "comments": [comment.text for comment in comments],
        }


@dataclass
class Activity:
    outlet: Outlet
    over_time: list[int]
    """Articles in each of some equal stretches of days, the same ones for every outlet."""
    comments: int
    latest: date

    @property
    def articles(self) -> int:
        return sum(self.over_time)


def outlet_activity(scope: Scope) -> list[Activity]:
    """The busiest first."""
    by_day = scope.articles().values_list("day", "outlet")
    rows = list(by_day.annotate(Count("pk"), Sum("comment_count")).order_by("day"))
    if not rows:
        return []
    first, last = rows[0][0], rows[-1][0]
    days_a_column = (last - first).days // MOST_COLUMNS + 1
    columns = (last - first).days // days_a_column + 1
    outlets = scope.covered_outlets().in_bulk()
    found: dict[int, Activity] = {}
    for day, outlet_id, articles, comments in rows:
        if outlet_id not in found:
            found[outlet_id] = Activity(outlets[outlet_id], [0] * columns, 0, day)
        activity = found[outlet_id]
        activity.over_time[(day - first).days // days_a_column] += articles
        activity.comments += comments
        activity.latest = day
    return sorted(
        found.values(), key=lambda each: (-each.articles, -each.comments, each.outlet.name)
    )


def activity_rows(scope: Scope) -> Iterator[Row]:
    for activity in outlet_activity(scope):
        yield {
            "outlet": activity.outlet.name,
            "articles": activity.articles,
            "comments": activity.comments,
            "latest": activity.latest,
            "articles_over_time": activity.over_time,
        }
