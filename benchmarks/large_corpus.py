"""A large analysed corpus for timing pages, made without linking or encoding anything.

The texts are the evaluation data's, repeated. Verdicts and links are drawn at random in the usual
proportions; hot-spots, topics and stories are then computed by the product.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from django.db import connection, transaction

from benchmarks.common import read_rows
from models_core.text.tokens import sentence_spans
from topicsite.analysis.linking.store import Entry, StoredVerdict, insert_verdicts, refresh_hotspots
from topicsite.analysis.models.linking import ArticleAnalysis
from topicsite.analysis.pipeline import finish
from topicsite.corpus.models import Article, Comment, Outlet, Sentence
from topicsite.corpus.search.index import install_index
from topicsite.support.bulk import insert_rows

ARTICLES, COMMENTS, LONG_THREAD = 10_000, 300_000, 20_000
LABEL_SHARES = {"specific": 0.15, "general": 0.7, "irrelevant": 0.15}
_COMMENT_FIELDS = [
    "id",
    "article",
    "source",
    "source_id",
    "parent_source_id",
    "author",
    "url",
    "votes",
    "text",
    "published",
    "precision",
    "utc_offset",
]


def build(data: Path) -> None:
    threads = [
        row
        for name in ("news", "blogs")
        for row in read_rows(data / "threads" / name / "articles.jsonl.xz")
    ]
    texts = cycle([comment["text"] for row in threads for comment in row["comments"]])
    chance = random.Random(0)
    with _indexed_afterwards(), transaction.atomic():
        articles = Article.objects.bulk_create(
            _articles(read_rows(data / "outlets" / "articles.jsonl.xz"), chance), batch_size=500
        )
        first_comment = 1
        for article in articles:
            sentences = _store_sentences(article)
            comments = range(first_comment, first_comment + article.comment_count)
            _store_comments(article, comments, texts, chance)
            _store_results(article, sentences, comments, chance)
            first_comment = comments.stop
    refresh_hotspots([article.pk for article in articles])
    finish()


@contextmanager
def _indexed_afterwards() -> Iterator[None]:
    """Building the search index once is quicker than its triggers are for each row."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        for (trigger,) in cursor.fetchall():
            cursor.execute(f"DROP TRIGGER {trigger}")
    yield
    install_index(connection.alias)


def _articles(rows: list[dict[str, Any]], chance: random.Random) -> Iterator[Article]:
    outlets = {
        name: Outlet.objects.create(name=name) for name in sorted({row["outlet"] for row in rows})
    }
    sizes = [LONG_THREAD] + [0] * (ARTICLES - 1)
    # A few articles draw many comments, and many draw few.
    draws = [chance.lognormvariate(0, 1) for _ in range(1, ARTICLES)]
    for number in chance.choices(range(1, ARTICLES), draws, k=COMMENTS - LONG_THREAD):
        sizes[number] += 1
    for number, row in enumerate(islice(cycle(rows), ARTICLES)):
        published = datetime.fromisoformat(row["published"]).replace(tzinfo=UTC)
        published += timedelta(days=366 * (number // len(rows)))
        yield Article(
            outlet=outlets[row["outlet"]],
            source_id=str(number),
            url=f"https://news.example/{number}",
            title=row["title"],
            text=row["text"],
            language="en",
            published=published,
            precision="exact",
            day=published.date(),
            comment_count=sizes[number],
        )


def _store_sentences(article: Article) -> list[int]:
    rows = (
        (article.pk, number, number // 3, article.text[start:end])
        for number, (start, end) in enumerate(sentence_spans(article.text, "en"))
    )
    insert_rows(Sentence, ["article", "number", "paragraph", "text"], rows)
    return list(article.sentences.values_list("pk", flat=True))


def _store_comments(
    article: Article, keys: range, texts: Iterator[str], chance: random.Random
) -> None:
    def row(key: int) -> tuple[Any, ...]:
        assert article.published
        is_reply = key > keys.start and chance.random() < 0.6
        parent = str(chance.randrange(keys.start, key)) if is_reply else ""
        published = article.published + timedelta(minutes=key - keys.start)
        return (
            *(key, article.pk, "", str(key), parent, f"Reader {chance.randrange(50_000)}"),
            *(f"{article.url}#{key}", chance.randrange(40), next(texts)),
            *(connection.ops.adapt_datetimefield_value(published), "exact", 0),
        )

    insert_rows(Comment, _COMMENT_FIELDS, map(row, keys))


def _store_results(
    article: Article, sentences: list[int], comments: range, chance: random.Random
) -> None:
    subjects = [{"words": ["topic", str(at)], "sentences": sentences[at::3]} for at in range(3)]
    ArticleAnalysis.objects.create(
        article=article, model="words", revision=1, background_number=0, subjects=subjects
    )
    labels = chance.choices(list(LABEL_SHARES), list(LABEL_SHARES.values()), k=len(comments))
    # The earlier a sentence, the more it is answered.
    weights = [1 / rank for rank in range(1, len(sentences) + 1)]
    nearest = chance.choices(sentences, weights, k=len(comments))
    entries = []
    for comment, label, sentence in zip(comments, labels, nearest, strict=True):
        links = [(sentence, chance.random())] if label == "specific" else []
        verdict = StoredVerdict(
            label, chance.random(), "drawn at random", sentence, comment % 3, links
        )
        entries.append(Entry(article.pk, comment, verdict, None))
    insert_verdicts(entries)
