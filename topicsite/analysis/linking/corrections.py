"""Editors overrule the linker. Hot-spots follow in the same transaction."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from models_core.text.similarity import match_sentences, normalized
from topicsite.analysis.linking.store import (
    Entry,
    StoredVerdict,
    lock_articles,
    outdate_analysis,
    refresh_hotspots,
    replace_verdicts,
)
from topicsite.analysis.models.corrections import Correction, ShortlistMark
from topicsite.analysis.models.linking import Kind, Label, Link, Verdict, unpack_scores
from topicsite.corpus.models import Article, Comment, Sentence
from topicsite.support.errors import UserError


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
        defaults={
            "label": label,
            "sentence": sentence,
            "sentence_text": sentence.text if sentence else "",
            "editor": editor,
        },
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


@transaction.atomic
def mark(comment: Comment, kind: str, state: str) -> None:
    """Stars or dismisses a comment on one shortlist. An empty `state` takes that back."""
    if kind not in Kind.values or state not in ["", *ShortlistMark.State.values]:
        raise UserError("Choose a shortlist, and whether to star or dismiss the comment.")
    lock_articles([comment.article_id])
    entry = {"article_id": comment.article_id, "comment_source_id": comment.source_id, "kind": kind}
    ShortlistMark.objects.filter(**entry).delete()
    if state:
        ShortlistMark.objects.create(**entry, state=state)


def reattach(corrections: Iterable[Correction]) -> None:
    """Ties corrections to the sentences that they were made on, as the articles now have them."""
    for each in corrections:
        tied = each.sentence.text if each.sentence else ""
        if not each.sentence_text or tied == each.sentence_text:
            continue
        wording = normalized(each.sentence_text)
        sentences = list(Sentence.objects.filter(article=each.article_id))
        found = next((one for one in sentences if normalized(one.text) == wording), None)
        if not found and not tied:
            # It may be back with a small edit. A similar sentence that was in the same version
            # of the article is a different sentence, though.
            texts = map(normalized, each.article.versions.values_list("text", flat=True))
            beside = "".join(text for text in texts if wording in text)
            new = [one for one in sentences if beside and normalized(one.text) not in beside]
            matches = match_sentences([each.sentence_text], [one.text for one in new])
            found = next((new[at] for at in matches), None)
        if found:
            each.sentence = found
            each.save(update_fields=["sentence"])


def move_corrections(duplicate: Article, kept: Article, comment_ids: dict[str, str]) -> None:
    """Where both copies of a comment were corrected or marked, the later word stands."""
    for marked in duplicate.shortlist_marks.all():
        if (source_id := comment_ids.get(marked.comment_source_id)) is None:
            continue
        other = kept.shortlist_marks.filter(comment_source_id=source_id, kind=marked.kind)
        other.filter(made__lt=marked.made).delete()
        if not other.exists():
            ShortlistMark.objects.filter(pk=marked.pk).update(
                article=kept, comment_source_id=source_id
            )
    for each in duplicate.corrections.all():
        if (source_id := comment_ids.get(each.comment_source_id)) is None:
            continue
        rival = kept.corrections.filter(comment_source_id=source_id)
        rival.filter(made__lt=each.made).delete()
        if not rival.exists():
            moving = Correction.objects.filter(pk=each.pk)
            moving.update(article=kept, comment_source_id=source_id, sentence=None)
            outdate_analysis(kept.pk)


def _nearest(comment: Comment) -> Sentence | None:
    verdict = Verdict.objects.filter(comment=comment).select_related("nearest").first()
    return verdict.nearest if verdict else None


def _rewrite(comment: Comment, correction: Correction | None) -> None:
    own = linkers_verdict(comment)
    entries = [Entry(comment.article_id, comment.pk, own, correction)] if own or correction else []
    replace_verdicts(Comment.objects.filter(pk=comment.pk), entries)
    refresh_hotspots([comment.article_id])


def linkers_verdict(comment: Comment) -> StoredVerdict | None:
    shown = Verdict.objects.filter(comment=comment).first()
    if shown is None:
        return None
    if shown.corrected:
        sentences = Sentence.objects.filter(article=comment.article_id).values_list("pk", flat=True)
        return StoredVerdict(**shown.overruled).among(set(sentences)) if shown.overruled else None
    links = list(Link.objects.filter(comment=comment).values_list("sentence", "score"))
    columns = (name for name in StoredVerdict._fields if name != "links")
    values = {name: shown.serializable_value(name) for name in columns}
    return StoredVerdict(**values, links=links)._replace(scores=unpack_scores(shown.scores))
