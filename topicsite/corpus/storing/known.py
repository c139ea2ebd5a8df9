"""Tells which stored article a record is."""

from typing import Any

from django.db.models import Q

from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.storing.cleaning import clean_key, digest

Told = dict[str, Any]
"""A record's values under the model's field names."""


class KnownArticles:
    """The outlet's articles that a small batch may be telling of, read at once and locked."""

    def __init__(self, outlet: Outlet, batch: list[Told]) -> None:
        by_id = Q(outlet=outlet, source_id__in=[source_id_of(told) for told in batch])
        # With the outlet in this condition too, SQLite would go through all of its articles.
        by_url = Q(url_key__in=[told["url_key"] for told in batch if "url_key" in told])
        matches = Article.objects.select_for_update().filter(by_id | by_url).order_by("pk")
        self._articles = [article for article in matches if article.outlet_id == outlet.pk]

    def add(self, article: Article) -> None:
        self._articles.append(article)

    def find(self, told: Told) -> Article | None:
        """By the source's id, else by URL. Two different ids are never one article."""
        source_id, has_id = source_id_of(told), "source_id" in told
        if found := next((one for one in self._articles if one.source_id == source_id), None):
            return found
        at_url = (one for one in self._articles if one.url_key == told.get("url_key"))
        return next((one for one in at_url if not (has_id and one.has_own_id)), None)


def source_id_of(told: Told) -> str:
    """Where the source gave no id, the URL stands in, and failing that the wording."""
    given: str = told.get("source_id") or clean_key(told.get("url", ""))
    return given or digest(f"{told.get('title')}\n{told.get('text')}")
