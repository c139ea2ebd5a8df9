from django.db import models

from topicsite.corpus.models import Article


class Story(models.Model):
    """Two or more articles on the same event."""

    title = models.TextField()

    def __str__(self) -> str:
        return self.title


class StoryArticle(models.Model):
    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="in_story"
    )
    story = models.ForeignKey(Story, models.CASCADE, related_name="members")
    is_wire_copy = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"article {self.pk} in story {self.story_id}"
