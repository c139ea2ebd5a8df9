"""Each article's tokens, made once and stored."""

import zlib
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.db import transaction

from models_core.wordgraph import tokens
from models_core.wordgraph.tokens import TokenizedArticle
from topicsite.analysis.models.topics import ArticleTokens
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress


class ArticleState(NamedTuple):
    pk: int
    day: date
    made_from: str
    """Changes whenever the article's tokens would."""


def article_states() -> list[ArticleState]:
    """Every article that has a text, oldest first."""
    rows = Article.objects.exclude(text="").order_by("day", "pk")
    return [
        ArticleState(pk, day, f"{tokens.VERSION} {revision} {language} {outlet}")
        for pk, day, revision, language, outlet in rows.values_list(
            "pk", "day", "text_revision", "language", "outlet__name"
        )
    ]


def store_tokens(articles: Sequence[ArticleState], progress: Progress) -> None:
    """Tokenises those of `articles` that are new or have changed."""
    stored = dict(ArticleTokens.objects.values_list("pk", "made_from"))
    due = {
        state.pk: state.made_from for state in articles if stored.get(state.pk) != state.made_from
    }
    done = 0
    for batch in batched(due, 200):
        progress("Reading articles for their topics", done, len(due))
        done += len(batch)
        present = Article.objects.filter(pk__in=batch)
        made = []
        for pk, title, text, language, outlet in present.values_list(
            "pk", "title", "text", "language", "outlet__name"
        ):
            found = tokens.tokenize(f"{title}\n{text}", language or "en", outlet)
            compressed = zlib.compress(found.tokens.encode(), 1)
            made.append(ArticleTokens(article_id=pk, made_from=due[pk], compressed=compressed))
        with transaction.atomic():
            ArticleTokens.objects.filter(pk__in=batch).delete()
            # Asked again, since an article may have been deleted meanwhile.
            remaining = set(present.values_list("pk", flat=True))
            ArticleTokens.objects.bulk_create(row for row in made if row.pk in remaining)


def load_tokens(article_ids: Sequence[int]) -> dict[int, TokenizedArticle]:
    """In the order asked for, without articles that have none."""
    found = {}
    for batch in batched(article_ids):
        for pk, compressed, language, outlet in ArticleTokens.objects.filter(
            pk__in=batch
        ).values_list("pk", "compressed", "article__language", "article__outlet__name"):
            text = zlib.decompress(compressed).decode()
            found[pk] = TokenizedArticle(text, language or "en", outlet)
    return {pk: found[pk] for pk in article_ids if pk in found}
