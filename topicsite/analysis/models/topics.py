from django.db import models

from topicsite.corpus.models import Article


class Topic(models.Model):
    name = models.CharField(max_length=120, blank=True, help_text="Given by a user.")
    words = models.JSONField(default=list)
    colour = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return self.name or ", ".join(self.words[:3])


class ArticleTopic(models.Model):
    """An article's main topic."""

    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="main_topic"
    )
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="members")
    share = models.FloatField()

    def __str__(self) -> str:
        return f"article {self.pk} in topic {self.topic_id}"
