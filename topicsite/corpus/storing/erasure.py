"""Deletes comments for good. maintenance/erasure.py goes on to what was derived from them."""

from collections.abc import Collection

from django.db import transaction

from topicsite.corpus.identity.comments import Candidate
from topicsite.corpus.models import Article, Comment, CommentAlias, ErasedCommenter
from topicsite.corpus.storing.comments import ThreadWriter
from topicsite.support.bulk import batched


@transaction.atomic
def erase_commenter(pseudonym: str) -> int:
    """Deletes a commenter's comments, refuses them from now on, and says how many there were."""
    ErasedCommenter.objects.get_or_create(pseudonym=pseudonym)
    article_ids = {
        pk
        for table in (Comment, CommentAlias)
        for pk in table.objects.filter(author=pseudonym).values_list("article", flat=True)
    }
    writers = (ThreadWriter.locking(Article(pk=pk)) for pk in sorted(article_ids))
    return sum(writer.erase(_written_by(pseudonym, writer.known)) for writer in writers)


def _written_by(pseudonym: str, known: list[Candidate]) -> list[Candidate]:
    """With any second copies of their comments that came without a name."""
    theirs = [comment for comment in known if pseudonym in comment.authors]
    wordings = {comment.fingerprint for comment in theirs if comment.is_distinctive}
    return theirs + [c for c in known if not c.authors and c.fingerprint in wordings]


@transaction.atomic
def erase_comments(comment_ids: Collection[int]) -> int:
    """Deletes single comments, and keeps them from being stored again."""
    chosen = set(comment_ids)
    article_ids = {
        pk
        for batch in batched(chosen)
        for pk in Comment.objects.filter(pk__in=batch).values_list("article", flat=True)
    }
    writers = (ThreadWriter.locking(Article(pk=pk)) for pk in sorted(article_ids))
    return sum(w.erase([c for c in w.known if c.fields.get("pk") in chosen]) for w in writers)
