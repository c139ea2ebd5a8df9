from django.conf import settings
from django.db import models
from django.utils import timezone


class ApiToken(models.Model):
    """Only a digest is kept, so neither the database nor a backup gives the token away."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100, help_text="What it is for.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    is_for_feed = models.BooleanField(
        "for the digest’s feed", default=False, editable=False, help_text="It opens nothing else."
    )
    created_at = models.DateTimeField("issued", default=timezone.now, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class SignInAttempt(models.Model):
    """A sign-in that failed, or is being checked."""

    # Both are keyed digests: addresses are personal, and people type passwords as their name.
    address = models.CharField(max_length=64, db_index=True)
    username = models.CharField(max_length=64)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"sign-in attempt at {self.made_at}"
