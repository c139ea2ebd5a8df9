"""Lists of stories, and one story as each outlet reported it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Min, QuerySet, Sum

from models_core.stories import timing
from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.corpus.models.published import Precision
from topicsite.queries import hotspots
from topicsite.queries.exports import Row, Table
from topicsite.support.bulk import batched

HOTSPOTS_AN_OUTLET = 2
_ORDERS = {
    "outlets": ("-outlet_count", "-article_count", "-comment_count", "-last_day"),
    "comments": ("-comment_count", "-outlet_count"),
    "newest": ("-last_day", "-outlet_count"),
}


class StorySummary(NamedTuple):
    story: int
    title: str
    outlets: list[str]
    first_day: date
    last_day: date
    outlet_count: int
    article_count: int
    comment_count: int


STORY_TABLE = Table(*StorySummary._fields)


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
    return counted.filter(article_count__gt=1).order_by(*_ORDERS[order], "story")


def story_summaries(ranked: Iterable[Row]) -> Iterator[StorySummary]:
    """Rows of `ranked_stories`, with their titles and outlets."""
    for batch in batched(ranked):
        rows = {row["story"]: row for row in batch}
        titles = dict(Story.objects.filter(pk__in=rows).values_list("pk", "title"))
        members = StoryArticle.objects.filter(story__in=rows).order_by("article__day", "pk")
        outlets = defaultdict(list)
        for pk, name in members.values_list("story", "article__outlet__name"):
            outlets[pk].append(name)
        for pk, row in rows.items():
            if pk in titles:
                yield StorySummary(title=titles[pk], outlets=[*dict.fromkeys(outlets[pk])], **row)


class Headline(NamedTuple):
    article: Article
    is_first: bool
    delay: timedelta | int | None
    """As `timing.delay` gives it; None for the first and for an undated article."""
    same_text_as: list[str]
    """The other outlets that ran this text."""


HEADLINE_TABLE = Table(
    outlet="article.outlet.name",
    id="article.source_id",
    title="article.title",
    url="article.url",
    published="article.published_as_given",
    first="is_first",
    same_text_as="same_text_as",
    comments="article.comment_count",
)


@dataclass
class OutletCoverage:
    outlet: Outlet
    words: list[str]
    articles: list[Article] = field(default_factory=list)

    @property
    def comment_count(self) -> int:
        return sum(article.comment_count for article in self.articles)

    @property
    def is_waiting(self) -> bool:
        return Comment.objects.filter(article__in=self.articles, verdict=None).exists()


WORD_TABLE = Table(outlet="outlet.name", articles=lambda each: len(each.articles), words="words")


class StoryDetail:
    def __init__(self, story: Story) -> None:
        self.story = story
        members = Article.objects.filter(in_story__story=story).select_related("outlet", "in_story")
        in_order = members.order_by(F("published").asc(nulls_last=True), "outlet__name", "pk")
        self.articles = list(in_order.defer("text"))
        self._dated = dated = {
            article: timing.Publication.of(published)
            for article in self.articles
            if (published := article.published_as_given)
        }
        self._earliest = timing.earliest(dated.values())
        self.firsts = [article for article in dated if dated[article] in self._earliest]
        self.first_outlets = list(dict.fromkeys(article.outlet for article in self.firsts))
        self.days = sorted(article.day for article in dated)
        self.comment_count = sum(article.comment_count for article in self.articles)
        self.undated_count = len(self.articles) - len(dated)
        self.tie_is_of_dates = not all(first.moment for first in self._earliest)
        self.lacks_zones = any(dated[a].moment and a.precision == Precision.NO_ZONE for a in dated)

    @cached_property
    def headlines(self) -> list[Headline]:
        """The first, then the rest by time."""
        wire_outlets: dict[int | None, set[str]] = defaultdict(set)
        for article in self.articles:
            if article.in_story.wire_group is not None:
                wire_outlets[article.in_story.wire_group].add(article.outlet.name)
        headlines = []
        for article in self.articles:
            published = self._dated.get(article)
            is_first = published in self._earliest
            delay = timing.delay(published, self._earliest) if published and not is_first else None
            others = wire_outlets[article.in_story.wire_group] - {article.outlet.name}
            headlines.append(Headline(article, is_first, delay, sorted(others)))
        return sorted(headlines, key=lambda headline: not headline.is_first)

    @cached_property
    def by_outlet(self) -> list[OutletCoverage]:
        found: dict[int, OutletCoverage] = {}
        for article, *_ in self.headlines:
            words = self.story.distinctive_words.get(str(article.outlet_id), [])
            coverage = found.setdefault(article.outlet_id, OutletCoverage(article.outlet, words))
            coverage.articles.append(article)
        return list(found.values())

    @cached_property
    def reactions(self) -> list[tuple[OutletCoverage, list[hotspots.HotspotComments]]]:
        """Each outlet that has comments, the busiest first, with its hottest sentences."""
        candidates = hotspots.in_context().filter(
            article__in_story__story=self.story, rank__lte=HOTSPOTS_AN_OUTLET
        )
        hottest = defaultdict(list)
        for each in hotspots.with_representatives(candidates.order_by("-heat", "pk"), each=1):
            hottest[each.hotspot.article.outlet_id].append(each)
        return [
            (coverage, hottest[coverage.outlet.pk][:HOTSPOTS_AN_OUTLET])
            for coverage in sorted(self.by_outlet, key=lambda coverage: -coverage.comment_count)
            if coverage.comment_count
        ]

    def hottest(self) -> Iterator[hotspots.HotspotComments]:
        for _, sentences in self.reactions:
            yield from sentences
