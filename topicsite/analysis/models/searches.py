import uuid

from django.db import models
from django.utils import timezone


class SavedSearch(models.Model):
    """Searches that staff want to come back to. It refers to no row, so no deletion reaches it."""

    name = models.CharField(max_length=200)
    queries = models.JSONField(help_text="Up to five searches, as they were typed.")
    limits = models.JSONField(default=dict, help_text="Its scope: see `searches.scope_of`.")
    groups = models.JSONField(default=list, help_text="The id, name and outlets of each.")
    saved = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class PinnedAttention(models.Model):
    """The figures of a search as they stood. It refers to no row, so nothing can change it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(max_length=200)
    pinned = models.DateTimeField(default=timezone.now)
    version = models.CharField(max_length=40, help_text="Of Topicsite.")
    address = models.TextField(help_text="The query string of the same search, for today's data.")
    limits = models.TextField(blank=True, help_text="The scope in words.")
    figures = models.JSONField()

    class Meta:
        ordering = ["-pinned"]

    def __str__(self) -> str:
        return self.title
