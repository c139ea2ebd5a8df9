"""Gathers a file's entries, and stores them in transactions that keep no other writer waiting."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from django.db import transaction

from scraping import records
from scraping.files.entries import Found, Rejected
from topicsite.bulk import batched
from topicsite.corpus.importing.destinations import Destinations, NoPlaceError, Outlets
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.storing.articles import store_articles
from topicsite.corpus.storing.counts import Counts

# Storing an article costs about as much as storing this many comments.
_ARTICLE_WEIGHT = 25
_TRANSACTION_WEIGHT = 5_000
# Files list outlets and comments in any order, and each visit to an outlet or article has a cost.
_GATHERED_WEIGHT = 50_000

Placed = tuple[Outlet, records.Article]


def weight_of(article: records.Article) -> int:
    comments = sum(len(thread.comments) for thread in article.threads)
    return max(1, comments + _ARTICLE_WEIGHT * bool(article.text))


class Batches:
    def __init__(self, outlets: Outlets, report: ImportReport) -> None:
        self._outlets, self._report = outlets, report
        self._articles: list[Found] = []
        self._comments: defaultdict[tuple[str, str, str], list[Found]] = defaultdict(list)
        self._weight = 0
        self._article_ids: set[int] = set()

    def add(self, entry: Found) -> None:
        article = entry.article
        if entry.only_comments:
            self._comments[article.outlet, article.id, article.url].append(entry)
        else:
            self._articles.append(entry)
        self._weight += weight_of(article)

    @property
    def is_full(self) -> bool:
        return self._weight >= _GATHERED_WEIGHT

    def store(self) -> Iterator[int]:
        """Stores what has been gathered, and yields the weight of each transaction."""
        for counts, weight in self._in_transactions(list(self._placed_articles())):
            self._report.articles += counts
            yield weight
        for counts, weight in self._in_transactions(list(self._placed_comments())):
            # An article that comments only name is news if it had to be created or changed.
            self._report.articles += replace(counts, known=0)
            yield weight
        self._articles.clear()
        self._comments.clear()
        self._weight = 0

    def count_without_text(self) -> int:
        waiting = Article.objects.filter(text="").exclude(url="")
        return sum(waiting.filter(pk__in=ids).count() for ids in batched(self._article_ids))

    def _placed_articles(self) -> Iterator[Placed]:
        destinations = Destinations(self._outlets, [entry.article for entry in self._articles])
        for entry in self._articles:
            try:
                yield destinations.of_article(entry.article)
            except NoPlaceError as error:
                self._report.reject(Rejected(entry.place, str(error)))

    def _placed_comments(self) -> Iterator[Placed]:
        groups = list(self._comments.values())
        destinations = Destinations(self._outlets, [group[0].article for group in groups])
        for group in groups:
            named = _joined(group)
            try:
                outlet, article = destinations.of_comments(named)
            except NoPlaceError as error:
                for entry in group:
                    self._report.reject(Rejected(entry.place, str(error)))
                continue
            # A page whose comments were all deleted is no reason to create an article.
            if named.threads[0].comments or not article.url:
                yield outlet, article

    def _in_transactions(self, placed: list[Placed]) -> Iterator[tuple[Counts, int]]:
        """Yields each transaction's counts of articles, and its weight."""
        # Outlets are locked in this order, so that two imports cannot wait for each other.
        placed.sort(key=lambda pair: pair[0].pk)
        for batch in _of_limited_weight(placed):
            counts = Counts()
            with transaction.atomic():
                for outlet, pairs in groupby(batch, key=lambda pair: pair[0]):
                    stored = store_articles(outlet, [article for _, article in pairs])
                    counts += stored.articles
                    self._report.comments += stored.comments
                    self._article_ids.update(stored.article_ids)
            yield counts, sum(weight_of(article) for _, article in batch)


def _joined(group: list[Found]) -> records.Article:
    """One record with the comments of all rows. Some files give the article's text only once."""
    threads = [thread for entry in group for thread in entry.article.threads]
    thread = records.Thread(
        comments=tuple(comment for thread in threads for comment in thread.comments),
        removed=tuple(removed for thread in threads for removed in thread.removed),
    )
    fullest = max((entry.article for entry in group), key=lambda article: len(article.text))
    return replace(fullest, threads=(thread,))


def _of_limited_weight(placed: list[Placed]) -> Iterator[list[Placed]]:
    batch, weight = [], 0
    for outlet, article in placed:
        batch.append((outlet, article))
        weight += weight_of(article) + (0 if article.text else _ARTICLE_WEIGHT)
        if weight >= _TRANSACTION_WEIGHT:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
