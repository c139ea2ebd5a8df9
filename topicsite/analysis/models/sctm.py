"""SCTM's own analysis of an article, kept apart from the verdicts. It holds no comment's words."""

from django.db import models

from models_core import weights_version
from topicsite.analysis.models.linking import Label
from topicsite.corpus.models import Article, Comment, Sentence


class SctmAnalysis(models.Model):
    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="sctm")
    revision = models.PositiveIntegerField()
    release = models.CharField(max_length=40)
    made = models.DateTimeField(auto_now_add=True)
    corpus_articles = models.PositiveIntegerField(help_text="How many its topics were fitted on.")
    irrelevant_share = models.FloatField(help_text="Of all the comments' words.")
    topics = models.JSONField(help_text='[{"words": [the article\'s], "sentences": [keys]}]')

    def __str__(self) -> str:
        return f"SCTM's analysis of article {self.pk}"

    @property
    def is_outdated(self) -> bool:
        return (self.revision, self.release) != (self.article.revision, weights_version())


class SctmVerdict(models.Model):
    comment = models.OneToOneField(Comment, models.CASCADE, primary_key=True, related_name="sctm")
    analysis = models.ForeignKey(SctmAnalysis, models.CASCADE, related_name="verdicts")
    label = models.CharField(max_length=10, choices=Label)
    topic = models.SmallIntegerField(null=True, help_text="A position in SctmAnalysis.topics.")
    irrelevant_share = models.FloatField()

    def __str__(self) -> str:
        return self.label


class SctmLink(models.Model):
    verdict = models.ForeignKey(SctmVerdict, models.CASCADE, related_name="links")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    score = models.FloatField()

    class Meta:
        ordering = ["-score", "pk"]

    def __str__(self) -> str:
        return f"comment {self.verdict_id} on sentence {self.sentence_id}"
