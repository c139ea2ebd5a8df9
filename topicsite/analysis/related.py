"""The articles that a comment, or any typed text, fits."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.conf import settings

from models_core.stories.index import TfidfIndex, best_matches
from models_core.stories.terms import term_weights
from topicsite.analysis.encoding import unpack
from topicsite.analysis.features import TERMS, load_terms
from topicsite.analysis.models.linking import CommentVector
from topicsite.analysis.models.stories import StoryGrouping
from topicsite.corpus.models import Article, Comment

# The latest in a language. Their index stays in memory between requests.
SEARCHED_ARTICLES = 20_000


class Related(NamedTuple):
    article: Article
    score: float
    """From 0 to 1."""


class SearchIndex(NamedTuple):
    ids: list[int]
    tfidf: TfidfIndex
    vectors: np.ndarray | None


def related_articles(comment: Comment, limit: int = 5) -> list[Related]:
    """The best first, and none that is not close. A comment's own article is left out."""
    if not (grouping := StoryGrouping.objects.first()):
        return []
    text, own = comment.text, comment.article_id
    language = Article.objects.values_list("language", flat=True).get(pk=own)
    index = _search_index(language, settings.ENCODER, grouping.fingerprint)
    semantic = None
    if index.vectors is not None and (vector := _vector_of(comment)) is not None:
        semantic = index.vectors @ vector
    lexical = index.tfidf.cosines(term_weights("", text, language))
    matches = best_matches(lexical, semantic, limit + 1)
    scores = {index.ids[at]: score for at, score in matches if index.ids[at] != own}
    articles = Article.objects.select_related("outlet").defer("text").in_bulk(scores)
    return [Related(articles[pk], score) for pk, score in scores.items() if pk in articles][:limit]


@lru_cache(maxsize=1)
def _search_index(language: str, encoder: str, fingerprint: str) -> SearchIndex:
    """`encoder` and `fingerprint` only tell the cache when it is out of date."""
    latest = TERMS.stored().filter(article__language=language).order_by("-article__day", "article")
    wanted = list(latest.values_list("article", flat=True)[:SEARCHED_ARTICLES])
    ids, terms, vectors = load_terms(wanted, language)
    return SearchIndex(ids, TfidfIndex(terms), vectors)


def _vector_of(comment: Comment) -> np.ndarray | None:
    stored = CommentVector.objects.filter(
        comment=comment, comment__article__analysis__encoder=settings.ENCODER
    )
    # Without a stored vector words must do, so that reading a page never loads the encoder.
    return next((unpack([data])[0] for data in stored.values_list("data", flat=True)), None)
