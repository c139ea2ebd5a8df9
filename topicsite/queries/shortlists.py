"""Which comments are on which shortlist: the model's picks, with editors' word on top."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from topicsite.analysis.models.corrections import Correction, ShortlistMark
from topicsite.analysis.models.linking import Highlight, Kind, Label
from topicsite.corpus.models import Comment

STARRED, DISMISSED = ShortlistMark.State.STARRED, ShortlistMark.State.DISMISSED


class Listing(NamedTuple):
    comment_id: int
    kind: str
    state: str
    """Starred, dismissed or empty."""


def listings(picks: QuerySet[Highlight], article_ids: Collection[int]) -> list[Listing]:
    """The picks, best first, after any marked comments of these articles that are not among them.

    So a star keeps a comment listed, whatever a later analysis says. A comment that an editor has
    called off-topic stays only on the list of abuse.
    """
    comments = Comment.objects.filter(
        article=OuterRef("article"), source_id=OuterRef("comment_source_id")
    )
    comment = Subquery(comments.values("pk"))
    marks = ShortlistMark.objects.filter(article__in=article_ids).order_by("pk")
    states = {
        (pk, kind): state for pk, kind, state in marks.values_list(comment, "kind", "state") if pk
    }
    corrections = Correction.objects.filter(article__in=article_ids, label=Label.IRRELEVANT)
    off_topic = set(corrections.values_list(comment, flat=True))
    ranked = picks.exclude(kind=Highlight.POINT).order_by("-score", "pk")
    picked = [
        Listing(pk, kind, states.pop((pk, kind), ""))
        for pk, kind in ranked.values_list("comment", "kind")
        if pk not in off_topic or kind == Kind.ABUSE
    ]
    return [Listing(*entry, state) for entry, state in states.items()] + picked


def kinds_of(comment_ids: Iterable[int], article_ids: Collection[int]) -> dict[int, list[str]]:
    kinds = defaultdict(list)
    picks = Highlight.objects.filter(comment__in=comment_ids)
    for pk, kind, state in sorted(listings(picks, article_ids)):
        if state != DISMISSED:
            kinds[pk].append(kind)
    return kinds
