"""Which comments to find themes in."""

import hashlib
from dataclasses import astuple, dataclass
from datetime import date

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import ArticleAnalysis, Label, Verdict
from topicsite.corpus.models import Comment
from topicsite.support.bulk import batched

ON_TOPIC = [Label.SPECIFIC, Label.GENERAL]
ON_TOPIC_COUNT = F("specific_count") + F("general_count")


@dataclass(frozen=True)
class CommentSelection:
    """The analysed, on-topic comments under the articles that meet every limit given."""

    article: int | None = None
    story: int | None = None
    topic: int | None = None
    outlets: tuple[int, ...] = ()
    start: date | None = None
    end: date | None = None

    @property
    def key(self) -> str:
        return digest(astuple(self))

    def readings(self) -> QuerySet[ArticleAnalysis]:
        return ArticleAnalysis.objects.filter(self._condition())

    def verdicts(self) -> QuerySet[Verdict]:
        return Verdict.objects.filter(self._condition(), label__in=ON_TOPIC)

    def among(self, comment_ids: list[int]) -> list[int]:
        """Those that still belong to it, in the order given."""
        verdicts = self.verdicts().values_list("pk", flat=True)
        kept = {pk for batch in batched(comment_ids) for pk in verdicts.filter(pk__in=batch)}
        return [pk for pk in comment_ids if pk in kept]

    def state(self) -> tuple[int, str]:
        """How many comments there are, and a mark that changes whenever they do.

        It reads one row an article, so it stays cheap for any number of comments.
        """
        totals = self.readings().aggregate(
            comments=Sum(ON_TOPIC_COUNT, default=0),
            members=Sum(ON_TOPIC_COUNT * F("pk")),
            analysed=Sum("revision"),
            stored=Sum("article__revision"),
            backgrounds=Sum("background_number"),
            encoder=Max("encoder"),
        )
        corrections = Correction.objects.filter(self._condition())
        return totals["comments"], digest(totals, corrections.aggregate(Count("pk"), Max("made")))

    def _condition(self) -> Q:
        limits = {
            "article": self.article,
            "article__in_story__story": self.story,
            "article__main_topic__topic": self.topic,
            "article__outlet__in": self.outlets or None,
            "article__day__gte": self.start,
            "article__day__lte": self.end,
        }
        return Q(**{lookup: value for lookup, value in limits.items() if value is not None})


def still_shown(comment_ids: list[int]) -> list[Comment]:
    """In the order given, without those that have since been removed or found off-topic."""
    on_topic = Comment.objects.filter(verdict__label__in=ON_TOPIC)
    found = on_topic.annotate(article_title=F("article__title")).in_bulk(comment_ids)
    return [found[pk] for pk in comment_ids if pk in found]


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]
