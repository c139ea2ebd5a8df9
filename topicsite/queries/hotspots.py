"""Hot-spots, the comments that represent them, and all the comments on a sentence."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Case, QuerySet, When

from topicsite.analysis.models.linking import Hotspot
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Comment
from topicsite.queries.exports import Table


class HotspotComments(NamedTuple):
    hotspot: Hotspot
    comments: list[Comment]

    @property
    def texts(self) -> list[str]:
        return [comment.text for comment in self.comments]


HOTTEST_TABLE = Table(
    outlet="hotspot.article.outlet.name",
    title="hotspot.article.title",
    url="hotspot.article.url",
    sentence="hotspot.sentence.text",
    heat="hotspot.heat",
    comment_count="hotspot.comment_count",
    comments="texts",
)


def with_representatives(hotspots: Iterable[Hotspot], each: int) -> list[HotspotComments]:
    chosen = [(hotspot, hotspot.representatives[:each]) for hotspot in hotspots]
    comments = Comment.objects.only("article", "author", "text", "url")
    found = comments.in_bulk([pk for _, pks in chosen for pk in pks])
    # A hot-spot still names a comment that its source has removed, until the next analysis.
    return [
        HotspotComments(hotspot, [found[pk] for pk in pks if pk in found])
        for hotspot, pks in chosen
    ]


def in_context() -> QuerySet[Hotspot]:
    """Hot-spots with the sentence, article and outlet that a list shows beside them."""
    return Hotspot.objects.select_related("sentence", "article__outlet").defer("article__text")


def hottest_sentences(scope: Scope, limit: int) -> list[HotspotComments]:
    """One an article, so that a single busy thread does not fill the page."""
    order = ("-heat", "article")
    hottest = Hotspot.objects.filter(scope.condition("article"), rank=1).order_by(*order)
    keys = list(hottest.values_list("pk", flat=True)[:limit])
    return with_representatives(in_context().filter(pk__in=keys).order_by(*order), each=2)


def comments_on(sentence_id: int) -> QuerySet[Comment]:
    """The representative ones first, then those with the strongest link to the sentence."""
    hotspot = Hotspot.objects.filter(pk=sentence_id).first()
    first = hotspot.representatives if hotspot else []
    place = Case(*(When(pk=pk, then=at) for at, pk in enumerate(first)), default=len(first))
    linked = Comment.objects.filter(links__sentence=sentence_id)
    return linked.order_by(*([place] if first else []), "-links__score", "pk")
