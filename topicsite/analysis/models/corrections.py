from django.conf import settings
from django.db import models

from topicsite.analysis.models.linking import Kind, Label
from topicsite.corpus.models import Article, Sentence


class Correction(models.Model):
    """An editor's word on a comment. It outlives every re-scrape and re-analysis."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="corrections")
    # By the source's id, so that it holds for a comment that is removed and later put back.
    comment_source_id = models.TextField()
    label = models.CharField(max_length=10, choices=Label)
    sentence = models.ForeignKey(Sentence, models.SET_NULL, null=True, related_name="+")
    sentence_text = models.TextField(
        blank=True, help_text="As the editor saw it. By this it finds a sentence that comes back."
    )
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    made = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["article", "comment_source_id"], name="one_correction_per_comment"
            )
        ]

    def __str__(self) -> str:
        return f"comment {self.comment_source_id} is {self.label}"


class ShortlistMark(models.Model):
    """An editor's star on a shortlist's entry, or its dismissal. It lasts as a correction does."""

    class State(models.TextChoices):
        STARRED = "starred"
        DISMISSED = "dismissed"

    article = models.ForeignKey(Article, models.CASCADE, related_name="shortlist_marks")
    comment_source_id = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State)
    made = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["article", "comment_source_id", "kind"], name="one_mark_per_entry"
            )
        ]

    def __str__(self) -> str:
        return f"comment {self.comment_source_id} is {self.state} as {self.kind}"
