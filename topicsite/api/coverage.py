"""Topics, stories and the comparison of outlets, as their pages count them."""

from datetime import date
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from topicsite.analysis.scope import outlet_groups
from topicsite.api.parameters import Page, Paging, ScopeFilters
from topicsite.queries import pairs
from topicsite.queries.comparison import Current
from topicsite.queries.stories import ranked_stories, story_summaries
from topicsite.queries.topics import TOPIC_TABLE, topic_coverage

router = Router(tags=["Topics and stories"])


class TopicOut(Schema):
    pk: int
    name: str
    words: list[str]
    articles: int
    of_articles: int = Field(description="The analysed articles in scope: the share's denominator.")
    share: float
    comments: int
    rising: bool


class StoryOut(Schema):
    pk: int
    title: str
    outlets: list[str]
    first_day: date
    last_day: date
    article_count: int
    comment_count: int


class PairOut(Schema):
    outlet: str
    articles: int
    other_outlet: str
    other_articles: int
    measure: str
    similarity: float | None = Field(description="Null if there is not enough to compare.")
    low: float | None
    high: float | None


class GroupOut(Schema):
    pk: int
    name: str
    outlets: list[int] = Field(description="Primary keys.")


class ComparisonFilters(ScopeFilters):
    measure: Literal["coverage", "words", "overlapping"] = "coverage"


@router.get("/groups", response=Page[GroupOut])
def groups(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Groups of outlets, by name."""
    return paging.slice(request, [{"pk": each.id, **each._asdict()} for each in outlet_groups()])


@router.get("/topics", response=Page[TopicOut])
def topics(request: HttpRequest, filters: Query[ScopeFilters]) -> dict[str, Any]:
    """The most covered first."""
    rows = [
        TOPIC_TABLE.row(trend) | {"pk": trend.topic.pk, "name": trend.name, "words": trend.words}
        for trend in topic_coverage(filters.scope).trends
    ]
    return filters.slice(request, rows)


@router.get("/stories", response=Page[StoryOut])
def stories(request: HttpRequest, filters: Query[ScopeFilters]) -> dict[str, Any]:
    """Those that most outlets covered first."""
    page = filters.slice(request, list(ranked_stories(filters.scope)))
    summaries = story_summaries(page["items"])
    return page | {"items": [{"pk": each.story, **each._asdict()} for each in summaries]}


@router.get("/comparison", response=Page[PairOut])
def comparison(request: HttpRequest, filters: Query[ComparisonFilters]) -> dict[str, Any]:
    """Pairs of outlets, the least alike first."""
    source = Current(filters.scope, filters.measure)
    return filters.slice(request, list(pairs.pair_rows(source, pairs.ranked_pairs(source))))
