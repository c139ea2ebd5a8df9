"""Blind spots: the stories that an outlet did not report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from django.db.models import F, QuerySet, Sum

from topicsite.analysis.comparison import OutletSize
from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.scope import Scope
from topicsite.support.tables import Row

BLIND_SPOT_COLUMNS = ["not_covered_by", "story", "outlets", "articles"]


class StoryReach(NamedTuple):
    id: int
    title: str
    outlet_ids: list[int]
    """All that cover it, on any day."""
    articles: int


def stories_of(scope: Scope) -> list[StoryReach]:
    """Those with an article in these days, from any outlet."""
    stories, outlets = _stories(scope), defaultdict(list)
    members = StoryArticle.objects.filter(story__in=stories)
    for story_id, outlet_id in members.values_list("story", "article__outlet"):
        outlets[story_id].append(outlet_id)
    return [
        StoryReach(pk, title, sorted(set(outlets[pk])), len(outlets[pk]))
        for pk, title in stories.order_by("pk").values_list("pk", "title")
    ]


def version(scope: Scope) -> object:
    """Changes when the blind spots may have."""
    members = StoryArticle.objects.filter(story__in=_stories(scope))
    return members.aggregate(reach=Sum(F("story") * F("article__outlet")))


def _stories(scope: Scope) -> QuerySet[Story]:
    in_these_days = StoryArticle.objects.filter(replace(scope, outlets=()).condition("article"))
    return Story.objects.filter(pk__in=in_these_days.values("story"))


def blind_spots(
    stories: Iterable[StoryReach], outlet_id: int, rival_id: int | None = None
) -> list[StoryReach]:
    """Stories that the outlet has no article on: the rival's, else those of two or more others."""
    missed = (
        story
        for story in stories
        if outlet_id not in story.outlet_ids
        and (len(story.outlet_ids) > 1 if rival_id is None else rival_id in story.outlet_ids)
    )
    return sorted(missed, key=lambda story: (-len(story.outlet_ids), -story.articles, story.id))


def blind_spot_rows(outlet: OutletSize, stories: Iterable[StoryReach]) -> Iterator[Row]:
    for story in stories:
        values = outlet.name, story.title, len(story.outlet_ids), story.articles
        yield dict(zip(BLIND_SPOT_COLUMNS, values, strict=True))
