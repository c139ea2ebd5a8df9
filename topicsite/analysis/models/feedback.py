"""What has been learned from this installation's editors. See analysis/linking/feedback.py."""

from django.db import models

from topicsite.analysis.models.linking import ArticleAnalysis
from topicsite.corpus.models import Comment


class FeedbackLayer(models.Model):
    """The latest trial for one group of verdicts: those with one label, or on one shortlist."""

    encoder = models.TextField(blank=True, help_text="Whose vectors it reads.")
    group = models.CharField(max_length=10, help_text="A Label or a Kind.")
    seen = models.PositiveIntegerField()
    corrections = models.PositiveIntegerField()
    mistakes = models.PositiveIntegerField(null=True, help_text="On held-out articles, if tried.")
    weights = models.JSONField(null=True, help_text="If it is in use.")
    judgements = models.PositiveIntegerField(help_text="All corrections and marks at the time.")
    release = models.CharField(max_length=40)
    made = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"layer over {self.group}"

    @property
    def accuracy_without(self) -> float:
        return 1 - self.corrections / self.seen

    @property
    def accuracy(self) -> float | None:
        return None if self.mistakes is None else 1 - self.mistakes / self.seen


class Reversal(models.Model):
    """A verdict or a shortlist's entry that a layer has reversed, as it was before."""

    analysis = models.ForeignKey(ArticleAnalysis, models.CASCADE, related_name="reversals")
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="+")
    group = models.CharField(max_length=10)
    score = models.FloatField()
    shipped = models.JSONField(help_text="A StoredVerdict, or a Highlight's span.")
    made = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"comment {self.comment_id} is not {self.group}"
