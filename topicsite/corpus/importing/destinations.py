"""Finds the outlet that a file's article belongs to, and the article that its comments do."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from scraping import records
from scraping.urls import outlet_name, web_url
from topicsite.bulk import batched
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.storing.articles import outlet_named
from topicsite.corpus.storing.cleaning import clean_key, clean_line, stored_url_key


class NoPlaceError(Exception):
    """Why a row has nowhere to go, as a sentence."""


class Outlets:
    def __init__(self, chosen: str, last_resort: str) -> None:
        """`chosen` overrules the file. `last_resort` is for articles with no outlet and no URL."""
        self._chosen, self._last_resort = chosen, last_resort
        stored = list(Outlet.objects.all())
        # By host as well, so that an outlet which was given a nicer name is still found.
        self._by_name = {outlet_name(outlet.url): outlet for outlet in stored if outlet.url}
        self._by_name |= {outlet.name.casefold(): outlet for outlet in stored}

    def name_for(self, article: records.Article) -> str:
        """Empty if neither the user nor the file says."""
        name = clean_line(self._chosen or article.outlet)
        if name.startswith(("https://", "http://")):
            name = outlet_name(name)
        return name or outlet_name(article.url)

    def stored(self, name: str) -> Outlet | None:
        return self._by_name.get(name.casefold())

    def of(self, article: records.Article) -> Outlet:
        name = self.name_for(article) or self._last_resort
        if name.casefold() not in self._by_name:
            self._by_name[name.casefold()] = outlet_named(name)
        return self._by_name[name.casefold()]


class StoredArticle(NamedTuple):
    outlet: Outlet
    source_id: str
    url_key: str


class Destinations:
    """The stored articles that a batch of rows may be naming."""

    def __init__(self, outlets: Outlets, named: list[records.Article]) -> None:
        self._outlets = outlets
        self._by_id = _stored_by("source_id", (clean_key(article.id) for article in named))
        self._by_url = _stored_by("url_key", map(_url_key, named))

    def of_article(self, article: records.Article) -> tuple[Outlet, records.Article]:
        """Refuses an id that is another article's, as row numbers are from file to file."""
        outlet, address = self._outlets.of(article), _url_key(article)
        for stored in self._by_id.get(clean_key(article.id), []):
            has_moved = address and stored.url_key and address != stored.url_key
            if stored.outlet == outlet and has_moved and not _has_like_text(stored, article.text):
                raise NoPlaceError(
                    f"The outlet has another article with the id “{article.id[:60]}”. If the ids "
                    "are only row numbers, leave their column out."
                )
        return outlet, article

    def of_comments(self, named: records.Article) -> tuple[Outlet, records.Article]:
        """The record to store. Only a new article takes its title and date from a comment's row."""
        if not named.text and (stored := self.find(named)):
            return stored.outlet, records.Article(id=stored.source_id, threads=named.threads)
        if not named.url and web_url(named.id):
            named = replace(named, id="", url=named.id)
        if not named.url and not named.text:
            raise NoPlaceError(
                f"No article with the id “{named.id[:60]}” is stored; import the articles first, "
                "or give each comment its article’s address."
            )
        return self.of_article(named)

    def find(self, named: records.Article) -> StoredArticle | None:
        with_id = self._by_id.get(clean_key(named.id), [])
        with_url = self._by_url.get(_url_key(named), [])
        if name := self._outlets.name_for(named):
            outlet = self._outlets.stored(name)
            in_outlet = [stored for stored in with_id + with_url if stored.outlet == outlet]
            return next(iter(in_outlet + with_url), None)
        if len(with_id) > 1 and not with_url:
            raise NoPlaceError(
                f"Several outlets have an article with the id “{named.id[:60]}”; name the outlet."
            )
        return next(iter(with_id + with_url), None)


def _has_like_text(stored: StoredArticle, text: str) -> bool:
    article = stored.outlet.articles.only("text").get(source_id=stored.source_id)
    old, new = set(article.text.split()), set(text.split())
    return bool(new) and 2 * len(old & new) >= min(len(old), len(new))


def _url_key(article: records.Article) -> str:
    url = article.url or web_url(article.id)
    return stored_url_key(url) if url else ""


def _stored_by(field: str, values: Iterable[str]) -> dict[str, list[StoredArticle]]:
    found = defaultdict(list)
    for batch in batched(set(values) - {""}):
        articles = Article.objects.filter(**{f"{field}__in": batch}).order_by("pk")
        for article in articles.select_related("outlet").only("source_id", "url_key", "outlet"):
            stored = StoredArticle(article.outlet, article.source_id, article.url_key)
            found[getattr(article, field)].append(stored)
    return found
