"""One story as its outlets told it, and as their readers took it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import F

from topicsite.analysis.models.linking import Hotspot
from topicsite.analysis.models.stories import Story
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.corpus.models.published import Precision
from topicsite.dashboard.common.voices import VoicedHotspot, with_voices
from topicsite.dashboard.stories import timing
from topicsite.support.tables import Row

HEADLINE_COLUMNS = [
    "outlet",
    "id",
    "title",
    "url",
    "published",
    "first",
    "same_text_as",
    "comments",
]
WORD_COLUMNS = ["outlet", "articles", "words"]
REACTION_COLUMNS = ["outlet", "title", "url", "sentence", "heat", "comment_count", "comments"]
HOTSPOTS_AN_OUTLET = 2


class Headline(NamedTuple):
    article: Article
    is_first: bool
    delay: str
    same_text_as: list[str]
    """The other outlets that ran this text."""


@dataclass
class Account:
    outlet: Outlet
    words: list[str]
    articles: list[Article] = field(default_factory=list)

    @property
    def comment_count(self) -> int:
        return sum(article.comment_count for article in self.articles)

    @property
    def is_waiting(self) -> bool:
        return Comment.objects.filter(article__in=self.articles, verdict=None).exists()


class Coverage:
    def __init__(self, story: Story) -> None:
        self.story = story
        members = Article.objects.filter(in_story__story=story).select_related("outlet", "in_story")
        in_order = members.order_by(F("published").asc(nulls_last=True), "outlet__name", "pk")
        self.articles = list(in_order.defer("text"))
        self.firsts = timing.first_published(self.articles)
        self.first_outlets = list(dict.fromkeys(article.outlet for article in self.firsts))
        self.days = sorted(article.day for article in self.articles if article.published)
        self.comment_count = sum(article.comment_count for article in self.articles)
        self.undated_count = len(self.articles) - len(self.days)
        self.tie_is_of_dates = not all(map(timing.known_time, self.firsts))
        self.lacks_zones = any(
            timing.known_time(article) and article.precision == Precision.NO_ZONE
            for article in self.articles
        )

    @cached_property
    def headlines(self) -> list[Headline]:
        """The first, then the rest by time."""
        carriers: dict[int | None, set[str]] = defaultdict(set)
        for article in self.articles:
            if article.in_story.wire_group is not None:
                carriers[article.in_story.wire_group].add(article.outlet.name)
        headlines = [
            Headline(
                article,
                article in self.firsts,
                timing.delay(article, self.firsts),
                sorted(carriers[article.in_story.wire_group] - {article.outlet.name}),
            )
            for article in self.articles
        ]
        return sorted(headlines, key=lambda headline: not headline.is_first)

    @cached_property
    def accounts(self) -> list[Account]:
        found: dict[int, Account] = {}
        for article, *_ in self.headlines:
            words = self.story.distinctive_words.get(str(article.outlet_id), [])
            account = found.setdefault(article.outlet_id, Account(article.outlet, words))
            account.articles.append(article)
        return list(found.values())

    @cached_property
    def reactions(self) -> list[tuple[Account, list[VoicedHotspot]]]:
        """Each outlet that has comments, the busiest first, with its hottest sentences."""
        hotspots = Hotspot.objects.filter(
            article__in_story__story=self.story, rank__lte=HOTSPOTS_AN_OUTLET
        ).select_related("sentence", "article")
        by_outlet = defaultdict(list)
        for voiced in with_voices(hotspots.defer("article__text").order_by("-heat", "pk"), 1):
            by_outlet[voiced.hotspot.article.outlet_id].append(voiced)
        return [
            (account, by_outlet[account.outlet.pk][:HOTSPOTS_AN_OUTLET])
            for account in sorted(self.accounts, key=lambda account: -account.comment_count)
            if account.comment_count
        ]

    def headline_rows(self) -> Iterator[Row]:
        for article, is_first, _, same_text_as in self.headlines:
            yield {
                "outlet": article.outlet.name,
                "id": article.source_id,
                "title": article.title,
                "url": article.url,
                "published": article.published_as_given,
                "first": is_first,
                "same_text_as": same_text_as,
                "comments": article.comment_count,
            }

    def word_rows(self) -> Iterator[Row]:
        for each in self.accounts:
            yield {"outlet": each.outlet.name, "articles": len(each.articles), "words": each.words}

    def reaction_rows(self) -> Iterator[Row]:
        for account, hotspots in self.reactions:
            for voiced in hotspots:
                yield {"outlet": account.outlet.name, **hotspot_row(voiced)}


def hotspot_row(voiced: VoicedHotspot) -> Row:
    hotspot, article = voiced.hotspot, voiced.hotspot.article
    values = article.title, article.url, hotspot.sentence.text, hotspot.heat, hotspot.comment_count
    voices = [comment.text for comment in voiced.comments]
    return dict(zip(REACTION_COLUMNS[1:], (*values, voices), strict=True))
