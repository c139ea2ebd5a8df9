"""What opens in the margin: a sentence with its comments, or a comment with its thread."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Case, QuerySet, When
from django.http import QueryDict

from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.models import Article, Comment, Sentence
from topicsite.dashboard.common import parameters
from topicsite.dashboard.reader.cards import cards_of
from topicsite.dashboard.reader.filters import Filters
from topicsite.dashboard.reader.thread import Thread

PANEL_LENGTH = 6
EARLIER_COMMENTS = 2


def chosen_panel(article: Article, query: QueryDict) -> dict[str, Any] | None:
    part, filters = query.get("part"), Filters.from_query(query)
    if (pk := parameters.number(query, "comment")) is not None:
        comment = article.comments.filter(pk=pk).first()
        return _comment_panel(comment, part, filters) if comment else {"missing": "comment"}
    if (pk := parameters.number(query, "sentence")) is not None:
        sentence = article.sentences.filter(pk=pk).first()
        return _sentence_panel(sentence, part, filters) if sentence else {"missing": "sentence"}
    return None


def comments_on(sentence_id: int) -> QuerySet[Comment]:
    """The representative ones first, then those tied to the sentence most firmly."""
    hotspot = Hotspot.objects.filter(pk=sentence_id).first()
    first = hotspot.representatives if hotspot else []
    place = Case(*(When(pk=pk, then=at) for at, pk in enumerate(first)), default=len(first))
    linked = Comment.objects.filter(links__sentence=sentence_id)
    return linked.order_by(*([place] if first else []), "-links__score", "pk")


def _sentence_panel(sentence: Sentence, part: str | None, filters: Filters) -> dict[str, Any]:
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


def _comment_panel(comment: Comment, part: str | None, filters: Filters) -> dict[str, Any]:
    entries = Thread(comment.article).around(comment.source_id, EARLIER_COMMENTS)
    page = Paginator([entry.pk for entry in entries], PANEL_LENGTH).get_page(part)
    return {
        "comment": comment,
        "marked": [link.sentence for link in comment.links.select_related("sentence")],
        "query": f"comment={comment.pk}",
        "page": page,
        "cards": cards_of(list(page), filters, nested=True),
    }
