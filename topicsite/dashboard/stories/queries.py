"""Lists of stories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, QuerySet, Sum

from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.scope import Scope
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

ORDERS = {
    "outlets": ("Most outlets", ("-outlet_count", "-article_count", "-comment_count", "-last_day")),
    "comments": ("Most comments", ("-comment_count", "-outlet_count")),
    "newest": ("Newest", ("-last_day", "-outlet_count")),
}


class ListedStory(NamedTuple):
    pk: int
    title: str
    outlets: list[str]
    first_day: date
    last_day: date
    outlet_count: int
    article_count: int
    comment_count: int


COLUMNS = ["story", *ListedStory._fields[1:]]


def ranked_stories(scope: Scope, order: str = "outlets") -> QuerySet[Any]:
    """The stories with an article in scope. Their figures count all of their articles."""
    members = StoryArticle.objects.all()
    if in_scope := scope.condition("article"):
        members = members.filter(story__in=members.filter(in_scope).values("story"))
    counted = members.values("story").annotate(
        first_day=Min("article__day"),
        last_day=Max("article__day"),
        outlet_count=Count("article__outlet", distinct=True),
        article_count=Count("pk"),
        comment_count=Sum("article__comment_count"),
    )
    # Deleting articles can leave one alone in its story until the next analysis.
    return counted.filter(article_count__gt=1).order_by(*ORDERS[order][1], "story")


def listed(ranked: Iterable[Row]) -> list[ListedStory]:
    """Some rows of `ranked_stories`, with their titles and outlets."""
    rows = {row["story"]: row for row in ranked}
    titles = dict(Story.objects.filter(pk__in=rows).values_list("pk", "title"))
    members = StoryArticle.objects.filter(story__in=rows).order_by("article__day", "pk")
    outlets = defaultdict(list)
    for pk, name in members.values_list("story", "article__outlet__name"):
        outlets[pk].append(name)
    figures = ListedStory._fields[3:]
    return [
        ListedStory(pk, titles[pk], list(dict.fromkeys(outlets[pk])), *(row[f] for f in figures))
        for pk, row in rows.items()
        if pk in titles
    ]


def story_rows(ranked: Iterable[Row]) -> Iterator[Row]:
    for batch in batched(ranked):
        for story in listed(batch):
            yield {"story": story.pk, **story._asdict()}
