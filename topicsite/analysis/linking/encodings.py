"""Stores what the encoder says of each thread, so that no comment is encoded twice."""

from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from models_core.alignment.encodings import VERSION, Encoding, Encodings
from models_core.alignment.thread import Thread
from topicsite.analysis.encoding import BYTE_A_DIMENSION
from topicsite.analysis.linking.store import lock_articles
from topicsite.analysis.linking.threads import StoredThread, checksum
from topicsite.analysis.models.linking import ArticleEncoding, CommentVector
from topicsite.corpus.models import Comment
from topicsite.support.bulk import batched, insert_rows

# A comment's tokens were matched with the article as it then was. That will do while this share
# of the sentences is still there, and no more than the rest are new.
_UNEDITED_SHARE = 0.8
_ROWS_AT_ONCE = 2000


class KnownEncodings(NamedTuple):
    """What is stored for a thread and still holds."""

    stored: StoredThread
    article: ArticleEncoding  # as it is to be saved
    checksums: list[int]  # by comment
    encodings: Encodings

    @classmethod
    def load(cls, stored: StoredThread, encoder: str) -> "KnownEncodings":
        article = _article_encoding(stored, f"{encoder} {VERSION} {stored.thread.language}")
        checksums = [checksum(article.origin, each.text) for each in stored.thread.comments]
        found = {}
        for batch in batched(stored.comment_ids):
            rows = CommentVector.objects.filter(pk__in=batch, checksum__isnull=False)
            for pk, key, data, details in rows.values_list("pk", "checksum", "data", "details"):
                vector = bytes(data).removesuffix(BYTE_A_DIMENSION)
                found[pk, key] = Encoding(vector, bytes(details or b""))
        slot_of = {pk: slot for slot, pk in enumerate(article.slots)}
        encodings = Encodings(
            bytes(article.data),
            [slot_of[pk] for pk in stored.sentence_ids],
            [found.get(key) for key in zip(stored.comment_ids, checksums, strict=True)],
        )
        return cls(stored, article, checksums, encodings)

    @property
    def thread(self) -> Thread:
        return replace(self.stored.thread, encodings=self.encodings)

    def save(self, found: Encodings) -> None:
        """Writes what is new. It is no result in itself, so it takes transactions of its own."""
        comments = self.stored.comment_ids, self.checksums, found.comments, self.encodings.comments
        rows = [
            (pk, key, new.vector + BYTE_A_DIMENSION, new.details)
            for pk, key, new, old in zip(*comments, strict=True)
            if new and new != old
        ]
        is_saved = not self.article._state.adding and found.article == self.encodings.article
        for batch in list(batched(rows, _ROWS_AT_ONCE)) or ([] if is_saved else [[]]):
            with transaction.atomic():
                if not lock_articles([self.stored.article_id]):
                    return
                if not is_saved:
                    self.article.data, is_saved = found.article, True
                    self.article.save()
                ids = [row[0] for row in batch]
                CommentVector.objects.filter(pk__in=ids).delete()
                present = set(Comment.objects.filter(pk__in=ids).values_list("pk", flat=True))
                fields = ["comment", "checksum", "data", "details"]
                insert_rows(CommentVector, fields, (row for row in batch if row[0] in present))


def _article_encoding(stored: StoredThread, recipe: str) -> ArticleEncoding:
    ids, wording = stored.sentence_ids, checksum(recipe, stored.article_checksum)
    if row := ArticleEncoding.objects.filter(pk=stored.article_id, recipe=recipe).first():
        unedited = len(set(ids).intersection(row.slots[: row.first_length]))
        if unedited >= _UNEDITED_SHARE * max(row.first_length, len(ids)):
            if row.checksum != wording:
                row.slots = list(dict.fromkeys([*row.slots, *ids]))
                row.checksum, row.data = wording, b""
            return row
    first = {"origin": wording, "first_length": len(ids), "slots": ids}
    return ArticleEncoding(stored.article_id, recipe=recipe, checksum=wording, data=b"", **first)


def forget_encodings(article_id: int) -> None:
    CommentVector.objects.filter(comment__article=article_id).delete()
    ArticleEncoding.objects.filter(pk=article_id).delete()
