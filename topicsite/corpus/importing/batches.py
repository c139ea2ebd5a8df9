"""Gathers a file's entries, so that each article is visited once for many of its comments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scraping import records
from scraping.files.entries import Feed, Found

# Storing an article costs about as much as storing this many comments.
ARTICLE_WEIGHT = 25
# Bounds the memory. Not smaller, because each batch visits its outlets and articles anew.
_BATCH_WEIGHT = 200_000


class Discussion(NamedTuple):
    """The rows of comments that name one article."""

    places: list[str]
    article: records.Article


@dataclass
class Batch:
    feeds: list[Feed] = field(default_factory=list)
    articles: list[Found] = field(default_factory=list)
    discussions: list[Discussion] = field(default_factory=list)

    @property
    def named(self) -> list[records.Article]:
        return [one.article for one in self.articles] + [one.article for one in self.discussions]

    @property
    def size(self) -> int:
        """How many feeds, articles and comments it holds."""
        return len(self.feeds) + len(self.articles) + sum(map(comment_count, self.named))


def comment_count(article: records.Article) -> int:
    return sum(len(thread.comments) for thread in article.threads)


def in_batches(entries: Iterable[Found | Feed]) -> Iterator[Batch]:
    gathered, weight = [], 0
    for entry in entries:
        gathered.append(entry)
        if isinstance(entry, Found):
            weight += comment_count(entry.article) + ARTICLE_WEIGHT * bool(entry.article.text)
        if max(weight, len(gathered)) >= _BATCH_WEIGHT:
            yield _batch_of(gathered)
            gathered, weight = [], 0
    if gathered:
        yield _batch_of(gathered)


def _batch_of(entries: list[Found | Feed]) -> Batch:
    batch, by_article = Batch(), defaultdict(list)
    for entry in entries:
        if isinstance(entry, Feed):
            batch.feeds.append(entry)
        elif entry.only_comments:
            by_article[entry.article.outlet, entry.article.id, entry.article.url].append(entry)
        else:
            batch.articles.append(entry)
    batch.discussions = list(map(_joined, by_article.values()))
    return batch


def _joined(rows: list[Found]) -> Discussion:
    threads = [thread for row in rows for thread in row.article.threads]
    whole = records.Thread(
        comments=tuple(comment for thread in threads for comment in thread.comments),
        removed=tuple(removed for thread in threads for removed in thread.removed),
    )
    # Some files give the article's text with only one of its comments.
    fullest = max((row.article for row in rows), key=lambda article: len(article.text))
    return Discussion([row.place for row in rows], replace(fullest, threads=(whole,)))
