"""Writes the rows that pages read: verdicts, links, and the hot-spots derived from them."""

import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce

from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import ArticleAnalysis, Hotspot, Label, Link, Verdict
from topicsite.corpus.models import Article, Outlet
from topicsite.support.bulk import batched, insert_rows

CORRECTED = "set by an editor"
SENTENCE_REMOVED = "an editor tied it to a sentence that has since been removed from the article"

_HOTSPOT_FIELDS = ["sentence", "article", "rank", "heat", "comment_count", "representatives"]


class StoredVerdict(NamedTuple):
    """The linker's verdict, with sentences as primary keys. It is stored by field name."""

    label: str
    relevance: float
    reason: str
    nearest: int | None
    subject: int | None
    links: list[tuple[int, float]]

    def among(self, sentences: Container[int]) -> "StoredVerdict":
        """Without the sentences that an edit has removed since."""
        links = [(sentence, score) for sentence, score in self.links if sentence in sentences]
        nearest = self.nearest if self.nearest in sentences else None
        if self.links and not links:
            reason = "answers a sentence that has since been edited"
            return self._replace(label="general", reason=reason, nearest=nearest, links=[])
        return self._replace(nearest=nearest, links=links)


class Entry(NamedTuple):
    """One comment's state. At least one of `verdict` and `correction` is there."""

    article_id: int
    comment_id: int
    verdict: StoredVerdict | None
    correction: Correction | None


def insert_verdicts(entries: Iterable[Entry]) -> None:
    """Writes each comment's verdict and links, with its editor's correction on top."""
    columns = [name for name in StoredVerdict._fields if name != "links"]
    verdicts, links = [], []
    for article_id, comment_id, own, correction in entries:
        shown = _corrected(own, correction) if correction else own
        assert shown is not None
        overruled = json.dumps(own._asdict()) if correction and own else None
        values = (getattr(shown, name) for name in columns)
        verdicts.append((comment_id, article_id, *values, bool(correction), overruled))
        links += [(comment_id, sentence, score) for sentence, score in shown.links]
    insert_rows(Verdict, ["comment", "article", *columns, "corrected", "overruled"], verdicts)
    insert_rows(Link, ["comment", "sentence", "score"], links)


def _corrected(own: StoredVerdict | None, correction: Correction) -> StoredVerdict:
    nearest, subject = (own.nearest, own.subject) if own else (None, None)
    if correction.label == Label.IRRELEVANT:
        return StoredVerdict("irrelevant", 0.0, CORRECTED, nearest, None, [])
    if (sentence := correction.sentence_id) is None:
        # If its sentence is gone, the editor still said that it is on topic.
        reason = SENTENCE_REMOVED if correction.label == Label.SPECIFIC else CORRECTED
        return StoredVerdict("general", 1.0, reason, nearest, subject, [])
    subjects = correction.article.analysis.subjects if own else []
    subject = next((at for at, each in enumerate(subjects) if sentence in each["sentences"]), None)
    return StoredVerdict("specific", 1.0, CORRECTED, sentence, subject, [(sentence, 1.0)])


@transaction.atomic
def refresh_hotspots(article_ids: Sequence[int]) -> None:
    """Derives hot-spots and label counts from the stored links and verdicts."""
    for batch in batched(article_ids):
        by_article = defaultdict(list)
        # By the source's id, so that ties don't depend on the order of arrival.
        links = Link.objects.filter(comment__article__in=batch).order_by("comment__source_id")
        for link in links.values_list(
            "comment__article", "comment", "sentence", "sentence__number", "score",
            "comment__text", "comment__vector__data", named=True,
        ):  # fmt: skip
            by_article[link.comment__article].append(link)
        Hotspot.objects.filter(article__in=batch).delete()
        rows = (row for pk, found in by_article.items() for row in _hotspots(pk, found))
        insert_rows(Hotspot, _HOTSPOT_FIELDS, rows)
        ArticleAnalysis.objects.filter(pk__in=batch).update(
            **{f"{label}_count": _count_of(label) for label in Label.values}
        )


def _hotspots(article_id: int, links: list[Any]) -> Iterator[tuple[Any, ...]]:
    from models_core.alignment.hotspots import heat, representatives
    from topicsite.analysis.encoding import unpack

    by_comment, by_sentence = defaultdict(list), defaultdict(list)
    for link in links:
        by_comment[link.comment].append((link.sentence__number, link.score))
        by_sentence[link.sentence__number].append(link)
    placed = ((places, "") for places in by_comment.values())
    heats = heat(placed, max(by_sentence) + 1).heat.round(4)
    hottest_first = sorted(by_sentence, key=lambda number: (-heats[number], number))
    for rank, number in enumerate(hottest_first, start=1):
        answers = by_sentence[number]
        packed = [link.comment__vector__data for link in answers]
        picked = representatives(
            [link.comment__text for link in answers],
            [link.score for link in answers],
            unpack(packed) if all(packed) else None,
        )
        comments = json.dumps([answers[at].comment for at in picked])
        yield answers[0].sentence, article_id, rank, float(heats[number]), len(answers), comments


def _count_of(label: str) -> Coalesce:
    verdicts = Verdict.objects.filter(article=OuterRef("pk"), label=label).values("article")
    return Coalesce(Subquery(verdicts.annotate(count=Count("pk")).values("count")), 0)


def lock_outlets() -> None:
    """Call it first in a transaction that writes about several articles, to avoid a deadlock.

    Storing locks an outlet and then its articles, in an order of its own. Locking our articles in
    order is not enough against that: on commit, foreign keys lock every article that was named.
    """
    list(Outlet.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def lock_articles(article_ids: Sequence[int]) -> list[int]:
    """Row locks against scrapes, until the transaction ends. Returns the articles that exist."""
    locking = Article.objects.select_for_update().order_by("pk").values_list("pk", flat=True)
    return [pk for batch in batched(article_ids) for pk in locking.filter(pk__in=batch)]
