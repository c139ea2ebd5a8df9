from django.db import models

from topicsite.corpus.models.articles import Article
from topicsite.corpus.models.published import Published


class Comment(Published):
    """A comment that its source shows. One that the source removes is deleted."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="comments", db_index=False)
    source = models.CharField(max_length=40, blank=True, help_text="Empty if from a file.")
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
        # Reads a thread in order, and counts replies without touching their rows.
        indexes = [models.Index(fields=["article", "published", "parent_source_id"], name="thread")]

    def __str__(self) -> str:
        return self.text[:80]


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
