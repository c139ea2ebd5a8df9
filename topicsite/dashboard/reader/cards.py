"""Comments ready to be shown: each with its verdict, its sentences and its place in the thread."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from django.db.models import Count

from topicsite.analysis.models.linking import Link, Verdict
from topicsite.corpus.models import Comment, Sentence
from topicsite.dashboard.reader.filters import Filters, Outcome

DEEPEST_INDENT = 4


@dataclass
class Card:
    comment: Comment
    verdict: Verdict | None
    outcome: Outcome
    sentences: list[Sentence]
    parent: Comment | None
    reply_count: int
    indent: int = 0
    follows_parent: bool = False
    """Whether the indent alone shows what it answers."""


def cards_of(
    ids: Sequence[int], filters: Filters, nested: bool = False, folded: Container[int] = ()
) -> list[Card]:
    """Cards for comments of one article, in the order given, in four queries."""
    comments = Comment.objects.select_related("verdict", "verdict__nearest").in_bulk(ids)
    if not comments:
        return []
    thread = Comment.objects.filter(article=next(iter(comments.values())).article_id)
    answered = thread.filter(source_id__in={each.parent_source_id for each in comments.values()})
    parents = {each.source_id: each for each in answered.only("source_id", "author", "text")}
    replies = thread.filter(parent_source_id__in=[each.source_id for each in comments.values()])
    reply_counts = dict(replies.values_list("parent_source_id").annotate(Count("pk")))
    sentences = defaultdict(list)
    for link in Link.objects.filter(comment__in=ids).select_related("sentence"):
        sentences[link.comment_id].append(link.sentence)

    cards = [
        Card(
            comment,
            getattr(comment, "verdict", None),
            filters.outcome(getattr(comment, "verdict", None)),
            sentences[comment.pk],
            parents.get(comment.parent_source_id),
            reply_counts.get(comment.source_id, 0),
        )
        for comment in (comments[pk] for pk in ids)
    ]
    if nested:
        _indent(cards, folded)
    return cards


def _indent(cards: list[Card], folded: Container[int]) -> None:
    above: dict[str, Card] = {}
    for card in cards:
        if parent := above.get(card.comment.parent_source_id):
            card.indent = min(parent.indent + 1, DEEPEST_INDENT)
            card.follows_parent = card.indent > parent.indent and parent.comment.pk not in folded
        above[card.comment.source_id] = card
