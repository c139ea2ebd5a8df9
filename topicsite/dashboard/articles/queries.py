"""The list of articles, each with its hottest sentence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery

from topicsite.analysis.models.linking import Hotspot
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

ORDERS = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "comments": "Most comments",
    "heat": "Hottest sentence",
}
COLUMNS = [
    "outlet",
    "id",
    "title",
    "url",
    "published",
    "topic",
    "comment_count",
    "hottest_sentence",
    "hottest_sentence_comments",
]


class Listed(NamedTuple):
    article: Article
    hottest: Hotspot | None


def article_ids(scope: Scope, topic_id: int | None, order: str) -> QuerySet[Article, int]:
    """Only keys are sorted; `listed` fetches the few rows that a page shows."""
    articles = scope.articles()
    if topic_id is not None:
        articles = articles.filter(main_topic__topic=topic_id)
    match order:
        case "oldest":
            articles = articles.order_by("day", F("published").asc(nulls_last=True), "pk")
        case "comments":
            articles = articles.order_by("-comment_count", "-day", "-pk")
        case "heat":
            # Not a join on rank 1: for that SQLite scans the index of ranks once an article.
            hotspots = Hotspot.objects.filter(article=OuterRef("pk")).order_by("-heat")
            heat = Subquery(hotspots.values("heat")[:1])
            articles = articles.order_by(heat.desc(nulls_last=True), "-day", "-pk")
        case _:
            articles = articles.order_by("-day", F("published").desc(nulls_last=True), "-pk")
    return articles.values_list("pk", flat=True)


def listed(ids: list[int]) -> list[Listed]:
    articles = Article.objects.defer("text").select_related("outlet", "main_topic__topic")
    by_id = articles.in_bulk(ids)
    hotspots = Hotspot.objects.filter(article__in=ids, rank=1).select_related("sentence")
    hottest = {hotspot.article_id: hotspot for hotspot in hotspots}
    return [Listed(by_id[pk], hottest.get(pk)) for pk in ids]


def rows(ids: Iterable[int]) -> Iterator[Row]:
    for batch in batched(ids):
        for article, hottest in listed(batch):
            topic = article.main_topic.topic if hasattr(article, "main_topic") else None
            yield {
                "outlet": article.outlet.name,
                "id": article.source_id,
                "title": article.title,
                "url": article.url,
                "published": article.published_as_given,
                "topic": str(topic) if topic else None,
                "comment_count": article.comment_count,
                "hottest_sentence": hottest.sentence.text if hottest else None,
                "hottest_sentence_comments": hottest.comment_count if hottest else None,
            }
