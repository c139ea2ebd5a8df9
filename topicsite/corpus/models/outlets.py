from django.db import models


class Outlet(models.Model):
    name = models.CharField(max_length=255, unique=True)
    url = models.URLField("home page", max_length=2000, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
