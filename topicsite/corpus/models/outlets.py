from django.db import models


class Outlet(models.Model):
    name = models.CharField(max_length=255, unique=True)
    url = models.URLField("home page", max_length=2000, blank=True)
    pseudonym_keys = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def keys(self) -> list[str]:
        """What its pseudonyms are made from: its first name, and those of outlets merged in."""
        return self.pseudonym_keys or [self.name]


class FormerName(models.Model):
    """A name that files may still use for an outlet that was renamed, merged or deleted."""

    name = models.TextField(primary_key=True, help_text="Case-folded.")
    outlet = models.ForeignKey(Outlet, models.SET_NULL, null=True, related_name="former_names")
    pseudonym_keys = models.JSONField(default=list, help_text="If the outlet was deleted.")

    def __str__(self) -> str:
        return self.name
