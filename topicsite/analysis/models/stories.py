from django.db import models

from topicsite.corpus.models import Article


class Story(models.Model):
    """Two or more articles on the same event. It keeps its row as more arrive."""

    title = models.TextField(help_text="The headline of its most typical article.")
    distinctive_words = models.JSONField(default=dict, help_text="Lists of words, by outlet id.")
    fingerprint = models.CharField(max_length=64, default="", help_text="Of its articles.")

    def __str__(self) -> str:
        return self.title


class StoryArticle(models.Model):
    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="in_story"
    )
    story = models.ForeignKey(Story, models.CASCADE, related_name="members")
    wire_group = models.PositiveIntegerField(
        null=True, help_text="The same for those of a story's articles that share one text."
    )

    def __str__(self) -> str:
        return f"article {self.pk} in story {self.story_id}"


class StoryGrouping(models.Model):
    """One row, which tells whether the stories are up to date."""

    fingerprint = models.CharField(max_length=64, help_text="Of all the articles grouped.")

    def __str__(self) -> str:
        return f"grouping {self.fingerprint}"
