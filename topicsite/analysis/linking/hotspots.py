"""Derives hot-spots and label counts from the stored links and verdicts."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce

from topicsite.analysis.models.linking import ArticleAnalysis, Hotspot, Label, Link, Verdict
from topicsite.support.bulk import batched, insert_rows

_FIELDS = ["sentence", "article", "rank", "heat", "comment_count", "representatives"]


@transaction.atomic
def refresh_hotspots(article_ids: Sequence[int]) -> None:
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
        insert_rows(Hotspot, _FIELDS, rows)
        ArticleAnalysis.objects.filter(pk__in=batch).update(
            **{f"{label}_count": _count_of(label) for label in Label.values}
        )


def _hotspots(article_id: int, links: list[Any]) -> Iterator[tuple[Any, ...]]:
    from models_core.alignment.hotspots import heat, representatives
    from topicsite.analysis.vectors import unpack

    by_comment, by_sentence = defaultdict(list), defaultdict(list)
    for link in links:
        by_comment[link.comment].append(link.sentence__number)
        by_sentence[link.sentence__number].append(link)
    heats = heat(by_comment.values(), max(by_sentence) + 1).round(4)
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
