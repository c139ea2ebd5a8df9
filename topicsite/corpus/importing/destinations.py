"""Finds the outlet that a file's article belongs to, and the article that its comments do."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from django.db.models import F

from scraping import records
from scraping.urls import outlet_name, web_url
from topicsite.corpus.cleaning import clean_key, clean_line, stored_url_key
from topicsite.corpus.identity.articles import merged_id, outlet_holding
from topicsite.corpus.identity.outlets import (
    create_outlet,
    inherited_keys,
    name_key,
    outlets_by_name,
)
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.storing.articles import fields_of
from topicsite.support.bulk import batched

_SAMPLE = 200


class UnknownArticleError(Exception):
    """Why a comment's article cannot be found, as a sentence."""


class OutletResolver:
    def __init__(self, chosen: str, file_name: str) -> None:
        """`chosen` overrules the file, whose name is for articles with no outlet and no URL."""
        self._chosen, self._file_name, self._fallback_name = chosen, file_name, ""
        self.refresh()

    def refresh(self) -> None:
        """Once a batch: reading every outlet for each new one would take quadratic time."""
        self._by_name, self._inherited = outlets_by_name(), inherited_keys()
        self.merged = {key for outlet in self._by_name.values() for key in outlet.keys[1:]}

    def name_for(self, article: records.Article) -> str:
        """Empty if neither the user nor the file says."""
        name = clean_line(self._chosen or article.outlet)
        if name.startswith(("https://", "http://")):
            name = outlet_name(name)
        return name or outlet_name(article.url)

    def stored(self, name: str) -> Outlet | None:
        return self._by_name.get(name_key(name))

    def recognise_file(self, articles: Iterable[records.Article]) -> None:
        """A file that was imported before, under any name, goes to the same outlet again."""
        if self._fallback_name:
            return
        unnamed = (article for article in articles if article.text and not self.name_for(article))
        if sample := [fields_of(article) for article in islice(unnamed, _SAMPLE)]:
            holder = outlet_holding(sample)
            self._fallback_name = holder.name if holder else self._file_name

    def of(self, article: records.Article) -> Outlet:
        name = self.name_for(article) or self._fallback_name or self._file_name
        if name_key(name) not in self._by_name:
            self._by_name[name_key(name)] = create_outlet(name, self._inherited)
        return self._by_name[name_key(name)]


class StoredArticle(NamedTuple):
    outlet: Outlet
    source_id: str
    url_key: str


class ArticleResolver:
    """The stored articles that a batch of rows may be naming."""

    def __init__(self, outlets: OutletResolver, named: list[records.Article]) -> None:
        self._outlets = outlets
        ids = (each for article in named for each in self._ids(article))
        self._by_id = _stored_by("source_id", ids)
        keys = set(map(_url_key, named))
        self._by_url = _stored_by("url_key", keys)
        # An article that has moved is still tracked under its former address.
        self._by_url |= _stored_by("pages__key", keys - self._by_url.keys())

    def of_comments(
        self, named: records.Article, stub: records.Article | None
    ) -> tuple[Outlet, records.Article]:
        """The record to store. Only a new article takes its title and date from a comment's row."""
        if not named.text and (stored := self.find(named)):
            return stored.outlet, records.Article(id=stored.source_id, threads=named.threads)
        if not named.url and web_url(named.id):
            named = replace(named, id="", url=named.id)
        if not named.url and not named.text:
            if stub:
                return self._outlets.of(stub), replace(stub, threads=named.threads)
            raise UnknownArticleError(
                f"No article with the id “{named.id[:60]}” is stored; import the articles first, "
                "or give each comment its article’s address."
            )
        return self._outlets.of(named), named

    def find(self, named: records.Article) -> StoredArticle | None:
        with_url = self._by_url.get(address := _url_key(named), [])
        with_id = [stored for each in self._ids(named) for stored in self._by_id.get(each, [])]
        if named.url:  # At another address, the id is a row number that two files share.
            with_id = [stored for stored in with_id if stored.url_key in ("", address)]
        if name := self._outlets.name_for(named):
            outlet = self._outlets.stored(name)
            in_outlet = [stored for stored in with_id + with_url if stored.outlet == outlet]
            return next(iter(in_outlet + with_url), None)
        if len(with_id) > 1 and not with_url:
            raise UnknownArticleError(
                f"Several outlets have an article with the id “{named.id[:60]}”; name the outlet."
            )
        return next(iter(with_id + with_url), None)

    def _ids(self, named: records.Article) -> list[str]:
        """With those that a merge may have given the article."""
        source_id, name = clean_key(named.id), self._outlets.name_for(named)
        merged = (merged_id(source_id, key) for key in ([name] if name else self._outlets.merged))
        return [*merged, source_id] if source_id else []


def _url_key(article: records.Article) -> str:
    url = article.url or web_url(article.id)
    return stored_url_key(url) if url else ""


def _stored_by(field: str, values: Iterable[str]) -> dict[str, list[StoredArticle]]:
    found = defaultdict(list)
    for batch in batched(set(values) - {""}):
        articles = Article.objects.filter(**{f"{field}__in": batch}).order_by("pk")
        articles = articles.annotate(matched=F(field))
        for article in articles.select_related("outlet").only("source_id", "url_key", "outlet"):
            stored = StoredArticle(article.outlet, article.source_id, article.url_key)
            found[article.matched].append(stored)
    return found
