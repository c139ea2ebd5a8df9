from django.db import models


class StoredResult(models.Model):
    """The latest outcome of one slow computation with one set of arguments. See results.py."""

    key = models.CharField(max_length=32, primary_key=True, help_text="Of the kind and arguments.")
    version = models.CharField(max_length=32, help_text="Of the inputs. Empty after an erasure.")
    made = models.DateTimeField()
    size = models.PositiveIntegerField(help_text="In bytes.")
    error = models.TextField(blank=True, help_text="Why these inputs give no value.")
    memory = models.BinaryField(help_text="Compressed JSON for the next computation. No words.")
    value = models.BinaryField(help_text="Compressed JSON.")

    def __str__(self) -> str:
        return f"result {self.key}"
