"""Editors overrule the linker. Hot-spots follow in the same transaction."""

from django.contrib.auth.models import User
from django.db import transaction

from topicsite.analysis.linking.hotspots import refresh_hotspots
from topicsite.analysis.linking.locks import lock_articles
from topicsite.analysis.linking.verdicts import Entry, StoredVerdict, insert_verdicts
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import Label, Link, Verdict
from topicsite.corpus.models import Comment, Sentence
from topicsite.errors import UserError


@transaction.atomic
def correct(comment: Comment, label: str, sentence: Sentence | None, editor: User | None) -> None:
    """Relabels a comment. A specific one goes to `sentence`, or else to its nearest."""
    if label not in Label.values:
        raise UserError(f"The label must be one of: {', '.join(Label.values)}.")
    lock_articles([comment.article_id])
    if label != Label.SPECIFIC:
        sentence = None
    else:
        sentence = sentence or _nearest(comment)
        if sentence is None or sentence.article_id != comment.article_id:
            raise UserError("Choose the sentence of this article that the comment answers.")
    correction, _ = Correction.objects.update_or_create(
        article_id=comment.article_id,
        comment_source_id=comment.source_id,
        defaults={"label": label, "sentence": sentence, "editor": editor},
    )
    _rewrite(comment, correction)


@transaction.atomic
def undo(comment: Comment) -> None:
    """Back to what the linker said."""
    lock_articles([comment.article_id])
    Correction.objects.filter(
        article=comment.article_id, comment_source_id=comment.source_id
    ).delete()
    _rewrite(comment, None)


def _nearest(comment: Comment) -> Sentence | None:
    verdict = Verdict.objects.filter(comment=comment).select_related("nearest").first()
    return verdict.nearest if verdict else None


def _rewrite(comment: Comment, correction: Correction | None) -> None:
    own = _linkers_verdict(comment)
    Link.objects.filter(comment=comment).delete()
    Verdict.objects.filter(comment=comment).delete()
    if own or correction:
        insert_verdicts([Entry(comment.article_id, comment.pk, own, correction)])
    refresh_hotspots([comment.article_id])


def _linkers_verdict(comment: Comment) -> StoredVerdict | None:
    shown = Verdict.objects.filter(comment=comment).first()
    if shown is None:
        return None
    if shown.corrected:
        sentences = Sentence.objects.filter(article=comment.article_id).values_list("pk", flat=True)
        return StoredVerdict(*shown.overruled).among(set(sentences)) if shown.overruled else None
    links = list(Link.objects.filter(comment=comment).values_list("sentence", "score"))
    return StoredVerdict(
        shown.label, shown.relevance, shown.reason, shown.nearest_id, shown.subject, links
    )
