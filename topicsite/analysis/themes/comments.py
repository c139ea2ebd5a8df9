"""The analysed, on-topic comments of a scope, as the theme models take them."""

from typing import NamedTuple

import numpy as np
from django.db.models import Count, F, Max, QuerySet, Sum

from models_core.text.quotations import strip_quotations
from models_core.themes.texts import Texts
from topicsite.analysis.encoding import dimensions_of, unpack
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import ArticleAnalysis, Label, Verdict
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Comment
from topicsite.support.bulk import batched

ON_TOPIC = [Label.SPECIFIC, Label.GENERAL]
_ON_TOPIC_COUNT = F("specific_count") + F("general_count")


class LoadedComments(NamedTuple):
    ids: list[int]
    article_ids: list[int]
    texts: Texts
    encoder: str  # that made the vectors; empty without them


def on_topic_verdicts(scope: Scope) -> QuerySet[Verdict]:
    return Verdict.objects.filter(scope.condition("article"), label__in=ON_TOPIC)


def on_topic_count(scope: Scope) -> int:
    return _analyses(scope).aggregate(comments=Sum(_ON_TOPIC_COUNT, default=0))["comments"]


def comments_version(scope: Scope) -> object:
    """Changes whenever the comments do. It reads one row an article, so it is always cheap."""
    totals = _analyses(scope).aggregate(
        comments=Sum(_ON_TOPIC_COUNT),
        members=Sum(_ON_TOPIC_COUNT * F("pk")),
        analysed=Sum("revision"),
        stored=Sum("article__revision"),
        backgrounds=Sum("background_number"),
    )
    totals["encoders"] = sorted(_analyses(scope).values_list("encoder").annotate(Count("pk")))
    corrections = Correction.objects.filter(scope.condition("article"))
    return totals, corrections.aggregate(Count("pk"), Max("made"))


def _analyses(scope: Scope) -> QuerySet[ArticleAnalysis]:
    return ArticleAnalysis.objects.filter(scope.condition("article"))


def comments_by_language(scope: Scope) -> dict[str, int]:
    """How many on-topic comments each language has, the largest first."""
    sizes = _analyses(scope).values_list("article__language").annotate(size=Sum(_ON_TOPIC_COUNT))
    return dict(sizes.filter(size__gt=0).order_by("-size", "article__language"))


def choose_comments(scope: Scope, language: str, limit: int, seed: int = 0) -> list[int]:
    """The ids of the comments on articles in one language, sampled down to `limit`."""
    verdicts = on_topic_verdicts(scope).filter(article__language=language)
    ids = sorted(verdicts.values_list("pk", flat=True))
    if len(ids) > limit:
        ids = np.sort(np.random.default_rng(seed).choice(ids, limit, replace=False)).tolist()
    return ids


def load_comments(comment_ids: list[int], language: str) -> LoadedComments:
    """Those that still exist, with their stored vectors if one encoder made them all."""
    rows = [
        row
        for batch in batched(comment_ids)
        for row in Comment.objects.filter(pk__in=batch)
        .order_by("pk")
        .values_list("pk", "article", "text", "vector__data", "article__analysis__encoder")
    ]
    # A comment that an editor labelled before any analysis has no vector yet.
    encoded = [row for row in rows if row[3] is not None]
    makers = {(encoder, dimensions_of(vector)) for *_, vector, encoder in encoded}
    vectors, encoder = None, ""
    if len(makers) == 1 and len(encoded) >= 0.9 * len(rows):
        rows, encoder = encoded, encoded[0][4] or ""
        vectors = unpack([row[3] for row in rows])
    texts = Texts([strip_quotations(row[2]) for row in rows], language=language, vectors=vectors)
    return LoadedComments([row[0] for row in rows], [row[1] for row in rows], texts, encoder)
