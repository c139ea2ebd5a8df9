from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone


class Noted(models.Model):
    """A moment, with the keys of the last comment and article that were stored by then."""

    time = models.DateTimeField()
    last_comment = models.BigIntegerField(null=True)
    last_article = models.BigIntegerField(null=True)

    # Spelled out because mypy's Django plugin fails on an abstract model without a manager.
    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class Visit(Noted):
    """When a user last had the overview open, in one sitting. Only their last two are kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="visits")

    def __str__(self) -> str:
        return f"visit at {self.time}"


class Edition(Noted):
    """One day's digest, as the feed and the messages give it."""

    number = models.PositiveIntegerField(unique=True)
    since = models.DateTimeField()
    contents = models.JSONField(help_text="Ids and counts: see queries.digest.Contents.")

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"digest of {self.time}"


class Delivery(models.Model):
    """Written before an edition is sent, so that a crash cannot lead to a second message."""

    edition = models.ForeignKey(Edition, models.CASCADE, related_name="deliveries")
    destination = models.CharField(max_length=64, help_text="A hash: the address holds a password.")
    tried_at = models.DateTimeField(default=timezone.now)
    was_refused = models.BooleanField(default=False, help_text="Then it is safe to try again.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["edition", "destination"], name="one_delivery")
        ]

    def __str__(self) -> str:
        return f"delivery of edition {self.edition_id}"
