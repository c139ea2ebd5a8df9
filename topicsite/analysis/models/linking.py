"""What the linker found. Pages read these rows; editors' corrections are already applied."""

from typing import ClassVar, Self

from django.db import models

from topicsite.corpus.models import Article, Comment, Sentence


class Label(models.TextChoices):
    SPECIFIC = "specific", "About a sentence"
    GENERAL = "general", "About the article"
    IRRELEVANT = "irrelevant", "Off-topic"


class FittedBackground(models.Model):
    """The linker's background model (term counts, perhaps topics) of one language's corpus."""

    language = models.CharField(max_length=12, unique=True)
    recipe = models.CharField(max_length=80, help_text="The method and the release that fitted it.")
    corpus_size = models.PositiveBigIntegerField(help_text="Articles plus comments, when fitted.")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.language}, {self.recipe}"


class Provenance(models.Model):
    """What a result was made from. It is out of date when one of these has changed."""

    revision = models.PositiveIntegerField()
    background_number = models.PositiveBigIntegerField()
    encoder = models.TextField(blank=True)

    # Spelled out because mypy's Django plugin fails on an abstract model without a manager.
    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class StagedAnalysis(Provenance):
    """A result that waits, unseen, for the rest of its analysis."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True)
    result = models.JSONField()

    def __str__(self) -> str:
        return f"staged analysis of article {self.pk}"


class ArticleAnalysis(Provenance):
    """An analysed article."""

    class Classifier(models.TextChoices):
        ENCODER = "encoder", "Meaning and words"
        WORDS = "words", "Words alone"
        SCTM = "sctm", "SCTM"
        CORRLDA = "corrlda", "Corr-LDA"

    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="analysis"
    )
    model = models.CharField(max_length=12, choices=Classifier)
    specific_count = models.PositiveIntegerField(default=0)
    general_count = models.PositiveIntegerField(default=0)
    irrelevant_count = models.PositiveIntegerField(default=0)
    subjects = models.JSONField(
        default=list, help_text='[{"words": […], "sentences": [primary keys]}]'
    )

    def __str__(self) -> str:
        return f"analysis of article {self.pk}"


class Verdict(models.Model):
    """A comment has none until it is analysed."""

    comment = models.OneToOneField(Comment, models.CASCADE, primary_key=True)
    article = models.ForeignKey(Article, models.CASCADE, related_name="verdicts", db_index=False)
    label = models.CharField(max_length=10, choices=Label)
    relevance = models.FloatField()
    reason = models.TextField()
    nearest = models.ForeignKey(Sentence, models.SET_NULL, null=True, related_name="+")
    subject = models.SmallIntegerField(
        null=True, help_text="A position in ArticleAnalysis.subjects."
    )
    corrected = models.BooleanField(db_default=False)
    overruled = models.JSONField(null=True, help_text="If corrected: the linker's own verdict.")

    class Meta:
        indexes = [
            models.Index(fields=["article", "label", "relevance"], name="verdicts_by_label"),
            models.Index(fields=["label", "comment"], name="comments_by_label"),
        ]

    def __str__(self) -> str:
        return self.label


class Link(models.Model):
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="links")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="links")
    score = models.FloatField()

    class Meta:
        ordering = ["-score", "pk"]

    def __str__(self) -> str:
        return f"comment {self.comment_id} on sentence {self.sentence_id}"


class Hotspot(models.Model):
    """A sentence that at least one comment answers."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True)
    article = models.ForeignKey(Article, models.CASCADE, related_name="hotspots")
    rank = models.PositiveIntegerField(help_text="1 for the article's hottest.")
    heat = models.FloatField(help_text="Each comment spreads one unit over its links.")
    comment_count = models.PositiveIntegerField()
    representatives = models.JSONField(
        default=list, help_text="Primary keys of a few typical comments that differ, best first."
    )

    class Meta:
        indexes = [models.Index(fields=["rank", "-heat", "article"], name="hottest_first")]

    def __str__(self) -> str:
        return f"hot-spot {self.rank} of article {self.article_id}"


class CommentVector(models.Model):
    """The pooled vector from the encoder named in its article's ArticleAnalysis."""

    comment = models.OneToOneField(Comment, models.CASCADE, primary_key=True, related_name="vector")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"vector of comment {self.pk}"
