"""Researchers' runs of the theme models. They hold comments' ids, never their text."""

from django.db import models


class ThemeExperiment(models.Model):
    """One fixed set of comments, on which several models are compared."""

    description = models.TextField(help_text="Which comments, in words.")
    selection = models.JSONField()
    language = models.CharField(max_length=12)
    seed = models.PositiveBigIntegerField()
    comment_count = models.PositiveIntegerField()
    made = models.DateTimeField(auto_now_add=True)
    comment_ids = models.JSONField()
    fingerprint = models.CharField(
        max_length=32,
        null=True,
        blank=True,
        unique=True,
        help_text="Of all that decides its results.",
    )

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.description


class ThemeRun(models.Model):
    """One model at one K. Everything from `finished` on is empty until it has run."""

    experiment = models.ForeignKey(ThemeExperiment, models.CASCADE, related_name="runs")
    method = models.CharField(max_length=20)
    k = models.PositiveIntegerField(null=True, help_text="Empty where the model chooses.")
    sweeps = models.PositiveIntegerField(null=True, help_text="Empty for the model's default.")
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    settings = models.JSONField(default=dict, help_text="All that it takes to repeat the run.")
    measures = models.JSONField(default=dict)
    themes = models.JSONField(default=list, help_text='[{"words", "size", "examples": [ids]}]')
    assignments = models.JSONField(default=list, help_text="[comment id, theme or null] pairs.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.method}, K {self.k or 'chosen'}"
