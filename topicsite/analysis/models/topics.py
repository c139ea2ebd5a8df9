import uuid

from django.db import models
from django.utils import timezone

from topicsite.corpus.models import Article


class Topic(models.Model):
    """A subject that keeps its row, colour and name from one period and analysis to the next."""

    name = models.CharField(max_length=120, blank=True, help_text="Given by a user.")
    words = models.JSONField(default=list)
    colour = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return self.name or ", ".join(self.words[:3])


class TopicPeriod(models.Model):
    """One or more calendar months whose articles share a word graph."""

    first_day = models.DateField()
    last_day = models.DateField()
    fingerprint = models.CharField(max_length=64, help_text="Of its articles and the settings.")
    found = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.first_day} to {self.last_day}"


class TopicSnapshot(models.Model):
    """What a topic looked like in one period.

    A named topic that has lost all its articles keeps one snapshot without a period, by which it is
    recognised if it comes back.
    """

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="snapshots")
    period = models.ForeignKey(TopicPeriod, models.SET_NULL, null=True, related_name="snapshots")
    article_count = models.PositiveIntegerField()
    phrases = models.JSONField()
    terms = models.JSONField(help_text="Its whole community, by falling PageRank.")
    signature = models.JSONField()

    def __str__(self) -> str:
        return ", ".join(self.phrases[:3])


class ArticleTopic(models.Model):
    """An analysed article, and its main topic where one fits."""

    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="main_topic"
    )
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="members")
    share = models.FloatField()
    mix = models.BinaryField(default=b"", help_text="Its leading topics, from pack_mixes.")

    def __str__(self) -> str:
        return f"article {self.pk} in topic {self.topic_id}"


class StopWord(models.Model):
    """A word that users keep out of topics."""

    word = models.CharField(max_length=60, unique=True)

    class Meta:
        ordering = ["word"]

    def __str__(self) -> str:
        return self.word


class PinnedComparison(models.Model):
    """A comparison as it stood. It refers to no other row, so nothing can change it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(max_length=200)
    pinned = models.DateTimeField(default=timezone.now)
    version = models.CharField(max_length=40, help_text="Of Topicsite.")
    settings = models.JSONField(help_text="Of the word graphs, with the seed.")
    matrix = models.JSONField()
    evidence = models.JSONField(help_text="The topics, stories and articles behind the matrix.")

    class Meta:
        ordering = ["-pinned"]

    def __str__(self) -> str:
        return self.title
