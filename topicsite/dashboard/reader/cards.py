"""Comments ready to be shown, in the list under the article and in the margin's panel."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.db.models import Count

from topicsite.analysis.models.linking import Label, Link, Verdict
from topicsite.corpus.models import Comment, Sentence
from topicsite.queries.discussion import Discussion, Filters, Outcome, Thread
from topicsite.queries.hotspots import comments_on

DEEPEST_INDENT = 4
PANEL_LENGTH = 6
EARLIER_COMMENTS = 2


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
    reply_counts = Counter(dict(replies.values_list("parent_source_id").annotate(Count("pk"))))
    sentences = defaultdict(list)
    for link in Link.objects.filter(comment__in=ids).select_related("sentence"):
        sentences[link.comment_id].append(link.sentence)

    cards = []
    for pk in ids:
        comment = comments[pk]
        verdict = getattr(comment, "verdict", None)
        parent, count = parents.get(comment.parent_source_id), reply_counts[comment.source_id]
        cards.append(Card(comment, verdict, filters.outcome(verdict), sentences[pk], parent, count))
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


class Run(NamedTuple):
    """Neighbours in the list that are all open, or all folded for these reasons."""

    cards: list[Card]
    reasons: list[str]


def runs(discussion: Discussion, page: Page) -> list[Run]:
    """One page of the list. Off-topic comments are folded unless they were asked for."""
    filters, outcomes = discussion.filters, discussion.outcomes
    entries = islice(discussion.listed(), max(page.start_index() - 1, 0), page.end_index())
    ids = [entry.pk for entry in entries]
    folded = {pk for pk in ids if not filters.label and outcomes[pk].label == Label.IRRELEVANT}
    cards = cards_of(ids, filters, filters.sort == "thread", folded)
    found = []
    for is_folded, neighbours in groupby(cards, lambda card: card.comment.pk in folded):
        run = list(neighbours)
        reasons = dict.fromkeys(card.outcome.reason for card in run if is_folded)
        found.append(Run(run, list(reasons)))
    return found


def sentence_panel(sentence: Sentence | None, part: str, filters: Filters) -> dict[str, Any]:
    if sentence is None:
        return {"missing": "sentence"}
    ids = list(comments_on(sentence.pk).values_list("pk", flat=True))
    page = Paginator(ids, PANEL_LENGTH).get_page(part)
    return {
        "sentence": sentence,
        "marked": [sentence],
        "query": f"sentence={sentence.pk}",
        "page": page,
        "cards": cards_of(list(page), filters),
        "is_waiting": not ids and sentence.article.comments.filter(verdict=None).exists(),
    }


def comment_panel(comment: Comment | None, part: str, filters: Filters) -> dict[str, Any]:
    if comment is None:
        return {"missing": "comment"}
    entries = Thread(comment.article).around(comment.source_id, EARLIER_COMMENTS)
    page = Paginator([entry.pk for entry in entries], PANEL_LENGTH).get_page(part)
    return {
        "comment": comment,
        "marked": [link.sentence for link in comment.links.select_related("sentence")],
        "query": f"comment={comment.pk}",
        "page": page,
        "cards": cards_of(list(page), filters, nested=True),
    }
