"""The analysed, on-topic comments of a scope, as the theme models take them."""

from typing import NamedTuple

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.utils import timezone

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
MOST_WATCHED = 1000  # articles with comments, whose rows a page may read
_MOST_SAMPLED = 3000  # articles


class LoadedComments(NamedTuple):
    ids: list[int]
    article_ids: list[int]
    texts: Texts
    encoder: str  # that made the vectors; empty without them


def departed(scope: Scope, comment_ids: list[int]) -> set[int]:
    """Those that have been removed or found off-topic, or have left the scope."""
    # With a join in its place, SQLite would read all of a long thread for each batch.
    is_inside = Exists(scope.articles().filter(pk=OuterRef("article")))
    members = Verdict.objects.filter(is_inside, label__in=ON_TOPIC).values_list("pk", flat=True)
    batches = batched(sorted(comment_ids))
    return set(comment_ids).difference(*(members.filter(pk__in=batch) for batch in batches))


def on_topic_count(scope: Scope) -> int | None:
    """None for a scope that is too large to count on a page."""
    analyses = _watched(scope)
    if analyses is None:
        return None
    return analyses.aggregate(comments=Sum(_ON_TOPIC_COUNT, default=0))["comments"]


def comments_version(scope: Scope) -> object:
    """Changes whenever the comments do, at a cost that does not grow with the archive."""
    analyses, corrections = _watched(scope), Correction.objects.all()
    if analyses is None:
        # Any new comment or correction counts. What else changes is seen on the next day.
        state: object = Verdict.objects.aggregate(Max("pk")), timezone.localdate()
    else:
        corrections = corrections.filter(scope.condition("article"))
        totals = analyses.values_list("encoder").annotate(
            comments=Sum(_ON_TOPIC_COUNT),
            members=Sum(_ON_TOPIC_COUNT * F("pk")),
            analysed=Sum("revision"),
            stored=Sum("article__revision"),
            backgrounds=Sum("background_number"),
        )
        state = sorted(totals)
    return state, corrections.aggregate(Count("pk"), Max("made"))


def _watched(scope: Scope) -> QuerySet[ArticleAnalysis] | None:
    articles = scope.articles().filter(comment_count__gt=0).order_by().values("pk")
    if articles[MOST_WATCHED:].exists():
        return None
    return ArticleAnalysis.objects.filter(pk__in=articles)


def _analyses(scope: Scope) -> QuerySet[ArticleAnalysis]:
    return ArticleAnalysis.objects.filter(scope.condition("article"))


def comments_by_language(scope: Scope) -> dict[str, int]:
    """How many on-topic comments each language has, the largest first."""
    sizes = _analyses(scope).values_list("article__language").annotate(size=Sum(_ON_TOPIC_COUNT))
    return dict(sizes.filter(size__gt=0).order_by("-size", "article__language"))


def choose_comments(
    scope: Scope, language: str, limit: int, seed: int = 0, *, with_dismissed: bool = False
) -> list[int]:
    """The ids of the comments on articles in one language, sampled down to `limit`.

    The dismissed ones are those that only an editor found off-topic.
    """
    analyses = _analyses(scope).filter(article__language=language, article__comment_count__gt=0)
    articles = analyses.order_by(_shuffled(seed)).values("pk")[:_MOST_SAMPLED]
    wanted = Q(label__in=ON_TOPIC)
    if with_dismissed:
        wanted |= Q(corrected=True, overruled__label__in=ON_TOPIC)
    verdicts = Verdict.objects.filter(wanted, article__in=articles).order_by(_shuffled(seed))
    return sorted(verdicts.values_list("pk", flat=True)[:limit])


def _shuffled(seed: int) -> Combinable:
    """Fibonacci hashing, so that a row stays in a sample when others come and go."""
    return (F("pk") * 1_327_217_885 + seed * 889_516_853) % 2**31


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
