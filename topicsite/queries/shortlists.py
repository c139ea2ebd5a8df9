"""Which comments are on which shortlist: the model's picks, with editors' word on top."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from topicsite.analysis.models.corrections import Correction, ShortlistMark
from topicsite.analysis.models.linking import Highlight, Kind, Label
from topicsite.corpus.models import Comment

STARRED, DISMISSED = ShortlistMark.State.STARRED, ShortlistMark.State.DISMISSED


def unmarked() -> QuerySet[Highlight]:
    """The model's picks that no editor has starred, dismissed or, abuse aside, called off-topic."""
    same = Q(article=OuterRef("article"), comment_source_id=OuterRef("comment__source_id"))
    marked = ShortlistMark.objects.filter(same, kind=OuterRef("kind"))
    off_topic = Correction.objects.filter(same, label=Label.IRRELEVANT)
    picks = Highlight.objects.filter(kind__in=Kind.values)
    return picks.filter(~Exists(marked), Q(kind=Kind.ABUSE) | ~Exists(off_topic))


def marked(comments: QuerySet[Comment]) -> list[tuple[int, str, str]]:
    """(comment, kind, state), the earliest mark first."""
    found = comments.filter(article__shortlist_marks__comment_source_id=F("source_id"))
    paths = [f"article__shortlist_marks__{name}" for name in ("kind", "state", "made")]
    return [row[:3] for row in sorted(found.values_list("pk", *paths), key=lambda row: row[3])]


def kinds_of(comment_ids: Sequence[int]) -> dict[int, list[str]]:
    """A star keeps a comment listed, whatever a later analysis says."""
    listed = set(unmarked().filter(comment__in=comment_ids).values_list("comment", "kind"))
    marks = marked(Comment.objects.filter(pk__in=comment_ids))
    listed |= {(pk, kind) for pk, kind, state in marks if state == STARRED}
    kinds = defaultdict(list)
    for pk, kind in sorted(listed):
        kinds[pk].append(kind)
    return kinds
