"""Stores articles, with their sentences and comments."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from django.db import transaction

from models_core.text.language import detect_language
from scraping import records
from topicsite.bulk import batched
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.models.published import StoredTime
from topicsite.corpus.storing.cleaning import (
    clean_key,
    clean_line,
    clean_text,
    clean_url,
    stored_url_key,
)
from topicsite.corpus.storing.comments import Commenters, store_locked_thread
from topicsite.corpus.storing.counts import Counts
from topicsite.corpus.storing.known import KnownArticles, Told, source_id_of
from topicsite.corpus.storing.sentences import store_sentences

_ANALYSED_FIELDS = {"title", "text", "language", "published", "precision"}


@dataclass
class Stored:
    articles: Counts = field(default_factory=Counts)
    comments: Counts = field(default_factory=Counts)
    article_ids: list[int] = field(default_factory=list)
    """The primary key of each record's article, in order."""


def outlet_named(name: str) -> Outlet:
    """The outlet of that name in any letter case, created if there is none."""
    name = clean_line(name)[:255]
    found = Outlet.objects.filter(name__iexact=name).first()
    return found or Outlet.objects.get_or_create(name=name)[0]


@transaction.atomic
def store_articles(outlet: Outlet, articles: Iterable[records.Article]) -> Stored:
    """Stores all of the records or none. Pass a few hundred at most: other writers wait."""
    # Two workers with the same new article take turns, so the second finds it.
    Outlet.objects.select_for_update(no_key=True).get(pk=outlet.pk)
    stored = Stored()
    commenters = Commenters(outlet)
    for batch in batched(articles, 100):
        told_of_batch = [_told_fields(record) for record in batch]
        known = KnownArticles(outlet, told_of_batch)
        for record, told in zip(batch, told_of_batch, strict=True):
            article = _store_article(outlet, told, known, stored.articles)
            stored.article_ids.append(article.pk)
            for thread in record.threads:
                stored.comments += store_locked_thread(article, thread, commenters)
    return stored


def _store_article(outlet: Outlet, told: Told, known: KnownArticles, counts: Counts) -> Article:
    article = known.find(told)
    if article is None:
        article = Article(outlet=outlet, **told | {"source_id": source_id_of(told)})
        article.language = article.language or detect_language(article.text or article.title)
        article.save()
        known.add(article)
        store_sentences(article, is_new=True)
        counts.new += 1
        return article

    article.outlet = outlet
    _keep_what_is_better_known(article, told)
    changed = {name for name, value in told.items() if value != getattr(article, name)}
    if not changed:
        counts.known += 1
        return article
    for name in changed:
        setattr(article, name, told[name])
    if "text" in changed and "language" not in told:
        article.language = detect_language(article.text)
    if changed & _ANALYSED_FIELDS:
        article.revision += 1
        article.text_revision += 1
    article.save()
    if changed & {"text", "language"}:
        store_sentences(article, is_new=False)
    counts.changed += 1
    return article


def _told_fields(record: records.Article) -> Told:
    """The record's values under the model's field names, without those that it doesn't tell."""
    url = clean_url(record.url)
    values: Told = {
        "source_id": clean_key(record.id),
        "has_own_id": bool(clean_key(record.id)),
        "url": url,
        "url_key": url and stored_url_key(url),
        "title": clean_line(record.title),
        "byline": clean_line(record.byline),
        "text": clean_text(record.text),
        "language": clean_line(record.language).lower().replace("_", "-").partition("-")[0][:12],
    }
    told = {name: value for name, value in values.items() if value}
    if when := record.published:
        told |= StoredTime.of(when)._asdict() | {"day": date(when.year, when.month, when.day)}
    return told


def _keep_what_is_better_known(article: Article, told: Told) -> None:
    """Drops a variant of the stored URL, and a bare date for a day whose time is stored."""
    if told.get("source_id") == article.source_id:
        del told["has_own_id"]  # An export gives the URL as the id of an article that has none.
    if told.get("url_key") == article.url_key:
        del told["url"]
    if told.get("precision") == "day" and article.published and told["day"] == article.day:
        for name in StoredTime._fields:
            del told[name]
