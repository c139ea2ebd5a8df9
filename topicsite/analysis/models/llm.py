"""What a language model has said and cost. None of it holds a comment's words, or the key."""

from django.db import models

from topicsite.analysis.models.linking import Label
from topicsite.corpus.models import Article, Comment, Outlet


class Examination(models.Model):
    """The latest of one model at one address."""

    candidate = models.CharField(max_length=64, primary_key=True, help_text="A hash of both.")
    scores = models.JSONField(help_text="[[task, its F1, the built-in model's or null]]")
    failure = models.TextField(blank=True, help_text="Empty if it passed.")
    made = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.failure or "passed"


class TokenUse(models.Model):
    day = models.DateField(primary_key=True)
    tokens = models.PositiveBigIntegerField(default=0, help_text="Sent and received.")
    paused_until = models.DateTimeField(null=True, help_text="As the server's Retry-After asked.")

    def __str__(self) -> str:
        return f"{self.tokens} tokens on {self.day}"


class ReadingRule(models.Model):
    outlet = models.OneToOneField(Outlet, models.CASCADE, related_name="reading_rule")
    fewest_comments = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"read threads of {self.fewest_comments} comments or more"


class CloseReading(models.Model):
    article = models.OneToOneField(Article, models.CASCADE, related_name="close_reading")
    newest_comment = models.BigIntegerField(
        help_text="Its points are drawn from the comments up to this key, however often it resumes."
    )
    replies = models.JSONField(default=dict, help_text="By prompt, until the points are settled.")
    claim = models.TextField(blank=True)
    points = models.JSONField(null=True, help_text="Sentences. An erasure may blank one.")
    revision = models.PositiveIntegerField(
        null=True,
        help_text="The article's when last read to the end. Hidden until then.",
    )
    has_lost_comments = models.BooleanField(default=False, help_text="To an unfinished erasure.")

    def __str__(self) -> str:
        return f"close reading of article {self.article_id}"


class CommentReading(models.Model):
    comment = models.OneToOneField(Comment, models.CASCADE, primary_key=True, related_name="+")
    reading = models.ForeignKey(CloseReading, models.CASCADE, related_name="comments")
    checksum = models.PositiveIntegerField(help_text="Of the text that was read.")
    model = models.TextField()
    label = models.CharField(
        max_length=10, choices=Label, blank=True, help_text="Empty if the answer was unusable."
    )
    sentences = models.JSONField(default=list, help_text="Primary keys, best first.")
    point = models.SmallIntegerField(null=True, help_text="A position in CloseReading.points.")
    stance = models.CharField(max_length=7, blank=True)
    kinds = models.JSONField(default=dict, help_text="{kind: the span of its telling sentence}")
    quotation = models.JSONField(null=True, help_text="A span, if it is quoted for its point.")

    def __str__(self) -> str:
        return f"reading of comment {self.pk}"
