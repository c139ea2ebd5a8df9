from django.db import models

from topicsite.corpus.models.articles import Article
from topicsite.corpus.models.published import Published


class Comment(Published):
    """A comment that its source shows. One that the source removes is deleted.

    Where the source leaves a placeholder, such as "[deleted]", the row stays with an empty text.
    """

    article = models.ForeignKey(Article, models.CASCADE, related_name="comments", db_index=False)
    source = models.CharField(max_length=40, blank=True, help_text="Empty if from a file.")
    # The id that it first came with, plus a suffix if another comment had that one.
    source_id = models.TextField()
    # Not a foreign key: sources often omit a parent, or remove it and keep the replies.
    parent_source_id = models.TextField(blank=True)
    author = models.CharField(max_length=40, blank=True, help_text="A pseudonym.")
    url = models.TextField(blank=True)
    votes = models.IntegerField(null=True, blank=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["article", "source_id"], name="one_comment_per_id")
        ]
        indexes = [
            # Reads a thread in order, and counts replies without touching their rows.
            models.Index(fields=["article", "published", "parent_source_id"], name="thread"),
            models.Index(fields=["author"], name="comments_by_author"),
        ]

    def __str__(self) -> str:
        return self.text[:80]


class CommentAlias(Published):
    """An id and a wording that a comment has come with. Most comments have one, and need no row.

    It outlives a comment that its source removes, which so returns under the id that editors'
    corrections know it by.
    """

    article = models.ForeignKey(Article, models.CASCADE, related_name="comment_aliases")
    comment_source_id = models.TextField()
    source = models.CharField(max_length=40, blank=True)
    given_id = models.TextField()
    author = models.CharField(max_length=40, blank=True)
    fingerprint = models.CharField(max_length=24, help_text="A hash of the text.")

    class Meta:
        indexes = [models.Index(fields=["author"], name="aliases_by_author")]

    def __str__(self) -> str:
        return f"{self.given_id} is comment {self.comment_source_id}"


class Tombstone(models.Model):
    """Salted hashes that recognise an erased comment, even if it comes without its author."""

    article_hash = models.CharField(max_length=24)
    comment_hash = models.CharField(max_length=24)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["article_hash", "comment_hash"], name="one_tombstone")
        ]

    def __str__(self) -> str:
        return self.comment_hash


class PseudonymSalt(models.Model):
    """One row. It is in the database so that every worker and every backup has it."""

    value = models.CharField(max_length=64)

    def __str__(self) -> str:
        return "pseudonym salt"


class ErasedCommenter(models.Model):
    """A commenter whose comments are never stored again."""

    pseudonym = models.CharField(max_length=40, primary_key=True)

    def __str__(self) -> str:
        return self.pseudonym
