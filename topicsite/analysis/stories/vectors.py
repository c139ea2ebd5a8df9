"""Each article's wording and encoder vector, made once and stored."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction

from models_core.stories.terms import VERSION, TermWeights, opening_of, term_weights
from topicsite.analysis.encoding import current_encoder, is_missing, pack, unpack
from topicsite.analysis.models.stories import ArticleVector
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress

ENCODER_LANGUAGE = "en"


class ArticleState(NamedTuple):
    pk: int
    outlet: int
    language: str
    published: datetime | None
    made_from: str
    """Changes whenever its wording would."""
    encoder: str
    """The one that its vector is, or is to be, from."""


def article_states() -> list[ArticleState]:
    """Every article that has a text, in an order that does not depend on when each was stored.

    While an encoder that has been used is missing, new and changed articles wait for it: one
    article without a vector would have all stories grouped by words alone.
    """
    fields = "pk", "outlet", "language", "published", "text_revision", "vector__encoder"
    articles = Article.objects.exclude(text="").order_by("outlet__name", "source_id")
    rows = articles.values_list(*fields, "vector__made_from")
    states = []
    must_wait = cache(lambda: is_missing() and ArticleVector.objects.exclude(encoder="").exists())
    for pk, outlet, language, published, revision, encoder, stored_from in rows:
        made_from = f"{VERSION} {revision} {language}"
        # The encoder is slow to load, and is asked for only if an article still needs it.
        if language != ENCODER_LANGUAGE:
            encoder = ""
        elif (encoder, stored_from) != (settings.ENCODER, made_from):
            if not must_wait():
                encoder = settings.ENCODER if current_encoder() else ""
            elif stored_from is None:
                continue
            else:
                made_from = stored_from
        states.append(ArticleState(pk, outlet, language, published, made_from, encoder))
    return states


def fingerprint_of(states: Iterable[ArticleState]) -> str:
    return hashlib.sha256(repr(list(map(tuple, states))).encode()).hexdigest()


def store_vectors(states: Sequence[ArticleState], progress: Progress) -> None:
    """Reads those of the articles that are new or have changed."""
    stored = set(ArticleVector.objects.values_list("pk", "made_from", "encoder"))
    due = {
        each.pk: each for each in states if (each.pk, each.made_from, each.encoder) not in stored
    }
    done = 0
    for batch in batched(due, 100):
        progress("Reading articles for their stories", done, len(due))
        done += len(batch)
        present = Article.objects.filter(pk__in=batch)
        texts = {
            pk: (title, text) for pk, title, text in present.values_list("pk", "title", "text")
        }
        openings = _encoded({pk: opening_of(*texts[pk]) for pk in texts if due[pk].encoder})
        rows = [
            ArticleVector(
                article_id=pk,
                made_from=due[pk].made_from,
                encoder=due[pk].encoder if pk in openings else "",
                opening=openings.get(pk),
                wording=term_weights(title, text, due[pk].language).to_bytes(),
            )
            for pk, (title, text) in texts.items()
        ]
        with transaction.atomic():
            ArticleVector.objects.filter(pk__in=batch).delete()
            # Asked again, since an article may have been deleted meanwhile.
            remaining = set(present.values_list("pk", flat=True))
            ArticleVector.objects.bulk_create(row for row in rows if row.pk in remaining)


def load_vectors(
    article_ids: Sequence[int],
) -> tuple[list[int], list[TermWeights], np.ndarray | None]:
    """Those that have been read, in order: their ids, terms and, if all have one, vectors."""
    found = {}
    for batch in batched(article_ids):
        rows = ArticleVector.objects.filter(pk__in=batch)
        for pk, wording, encoder, opening in rows.values_list(
            "pk", "wording", "encoder", "opening"
        ):
            found[pk] = (
                TermWeights.from_bytes(wording),
                opening if encoder == settings.ENCODER else None,
            )
    ids = [pk for pk in article_ids if pk in found]
    openings = [opening for pk in ids if (opening := found[pk][1])]
    vectors = unpack(openings) if ids and len(openings) == len(ids) else None
    return ids, [found[pk][0] for pk in ids], vectors


def _encoded(openings: dict[int, str]) -> dict[int, bytes]:
    if not openings or not (encoder := current_encoder()):
        return {}
    return dict(zip(openings, map(pack, encoder.encode(list(openings.values()))), strict=True))
