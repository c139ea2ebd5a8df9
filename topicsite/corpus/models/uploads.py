"""Files sent through the dashboard. They reach a worker through the database."""

from django.db import models
from django.utils import timezone


class Upload(models.Model):
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    uploaded_at = models.DateTimeField(default=timezone.now)
    outlet_name = models.CharField(max_length=255, blank=True, help_text="Overrules the file.")
    options = models.JSONField(default=dict)
    columns_digest = models.CharField(
        max_length=64, blank=True, help_text="Equal for tables with the same column names."
    )
    failed_report = models.JSONField(null=True, help_text="Of the last try, if it kept nothing.")
    report = models.JSONField(null=True, help_text="Null until the file has been imported.")
    summary = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class UploadPiece(models.Model):
    """Part of a file as it was sent, commenters' names and all. Deleted once it is imported."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.upload}"
