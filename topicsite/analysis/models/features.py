from django.db import models

from topicsite.corpus.models import Article


class ArticleFeature(models.Model):
    """A cache of something computed from one article's text: see analysis/features.py."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="features")
    kind = models.CharField(max_length=20)
    made_from = models.TextField(help_text="The versions of the code and of its inputs.")
    encoder = models.TextField(blank=True)
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "article"], name="one_feature_per_kind")
        ]

    def __str__(self) -> str:
        return f"{self.kind} of article {self.article_id}"
