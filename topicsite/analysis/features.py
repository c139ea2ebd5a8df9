"""The feature store: what is computed from one article's text, kept until that changes.

To add a feature, define a `Feature` and call its `update` in the stage that needs it, for the
days that changes.py names: finding what is due reads every article that is given.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, QuerySet, TextField, Value, When
from django.db.models.functions import Concat

from models_core.stories import terms
from models_core.text.tokens import OTHER_LANGUAGES_VERSION
from models_core.wordgraph import tokens
from topicsite.analysis.encoding import current_encoder, pack, unpack
from topicsite.analysis.models.features import ArticleFeature
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress

ENCODER_LANGUAGE = "en"
_BATCH = 100


class Feature(NamedTuple):
    kind: str
    version: int
    compute: Callable[[list[Article]], Iterable[bytes]]
    step: str  # shown as progress
    inputs: tuple[str, ...] = ("text_revision", "language")  # fields whose change makes it due
    uses_encoder: bool = False

    @property
    def encoder(self) -> str:
        return settings.ENCODER if self.uses_encoder else ""

    def stored(self) -> QuerySet[ArticleFeature]:
        return ArticleFeature.objects.filter(kind=self.kind)

    def due(self, articles: QuerySet[Article]) -> QuerySet[Article]:
        """Those with a text for which it is missing or out of date, as one SQL query."""
        current = self.stored().filter(
            article=OuterRef("pk"), made_from=OuterRef("made_from"), encoder=self.encoder
        )
        return articles.alias(made_from=self._made_from()).filter(~Exists(current)).exclude(text="")

    def update(self, articles: QuerySet[Article], progress: Progress) -> None:
        """Computes what is due, newest first, and commits each batch: a killed run loses little."""
        due = list(self.due(articles).order_by("-day", "-pk").values_list("pk", flat=True))
        for number, ids in enumerate(batched(due, _BATCH)):
            progress(self.step, number * _BATCH, len(due))
            present = Article.objects.filter(pk__in=ids)
            batch = list(present.select_related("outlet").annotate(made_from=self._made_from()))
            common = {"kind": self.kind, "encoder": self.encoder}
            rows = [
                ArticleFeature(article=article, made_from=article.made_from, data=data, **common)
                for article, data in zip(batch, self.compute(list(batch)), strict=True)
            ]
            with transaction.atomic():
                self.stored().filter(article__in=ids).delete()
                # Asked again, since an article may have been deleted meanwhile.
                left = set(present.values_list("pk", flat=True))
                ArticleFeature.objects.bulk_create(row for row in rows if row.article_id in left)

    def load(self, ids: Sequence[int], *fields: str) -> dict[int, tuple]:
        """The data and any further fields, by article id: in the order asked, where stored."""
        found: dict[int, tuple] = {}
        for batch in batched(ids):
            rows = self.stored().filter(article__in=batch, encoder=self.encoder)
            found |= {row[0]: row[1:] for row in rows.values_list("article", "data", *fields)}
        return {pk: found[pk] for pk in ids if pk in found}

    def _made_from(self) -> Concat:
        inputs = (part for field in self.inputs for part in (Value(" "), field))
        version = Case(
            When(language="en", then=Value(str(self.version))),
            default=Value(f"{self.version}.{OTHER_LANGUAGES_VERSION}"),
        )
        return Concat(version, *inputs, output_field=TextField())


def _tokenize(articles: list[Article]) -> Iterable[bytes]:
    for each in articles:
        found = tokens.tokenize(
            f"{each.title}\n{each.text}", each.language or "en", each.outlet.name
        )
        yield zlib.compress(found.tokens.encode(), 1)


def _weigh_terms(articles: list[Article]) -> Iterable[bytes]:
    return (
        terms.term_weights(each.title, each.text, each.language).to_bytes() for each in articles
    )


def _encode_openings(articles: list[Article]) -> Iterable[bytes]:
    encoder = current_encoder()
    assert encoder, "Update the openings only when the encoder is there."
    return map(pack, encoder.encode([terms.opening_of(each.title, each.text) for each in articles]))


_FOR_STORIES = "Reading articles for their stories"
TERMS = Feature("terms", terms.VERSION, _weigh_terms, _FOR_STORIES)
OPENINGS = Feature("opening", terms.VERSION, _encode_openings, _FOR_STORIES, uses_encoder=True)
TOKENS = Feature(
    "tokens",
    tokens.VERSION,
    _tokenize,
    "Reading articles for their topics",
    inputs=("text_revision", "language", "outlet__name"),
)


def load_tokens(ids: Sequence[int]) -> dict[int, tokens.TokenizedArticle]:
    rows = TOKENS.load(ids, "article__language", "article__outlet__name")
    return {
        pk: tokens.TokenizedArticle(zlib.decompress(data).decode(), language or "en", outlet)
        for pk, (data, language, outlet) in rows.items()
    }


def load_terms(
    ids: Sequence[int], language: str
) -> tuple[list[int], list[terms.TermWeights], np.ndarray | None]:
    """The ids that have terms, those terms and, if all have one, the vectors of their openings."""
    found = {pk: terms.TermWeights.from_bytes(data) for pk, (data,) in TERMS.load(ids).items()}
    openings = OPENINGS.load(list(found)) if language == ENCODER_LANGUAGE else {}
    is_complete = found and len(openings) == len(found)
    vectors = unpack([data for (data,) in openings.values()]) if is_complete else None
    return list(found), list(found.values()), vectors
