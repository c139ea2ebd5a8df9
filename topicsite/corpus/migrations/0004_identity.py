import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0003_upload_choices_and_failures"),
    ]

    operations = [
        migrations.AddField(
            model_name="outlet",
            name="pseudonym_keys",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.CreateModel(
            name="ArticleVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("replaced", "Replaced by a later text"),
                            ("set aside", "Arrived later, and was set aside"),
                            ("declined", "Replaced by an editor’s choice"),
                        ],
                        max_length=10,
                        verbose_name="what happened",
                    ),
                ),
                (
                    "kept_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="when"),
                ),
                ("title", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="corpus.article",
                    ),
                ),
            ],
            options={
                "ordering": ["-kept_at", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="CommentAlias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("comment_source_id", models.TextField()),
                ("source", models.CharField(blank=True, max_length=40)),
                ("published", models.DateTimeField(blank=True, null=True)),
                (
                    "precision",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("exact", "time and zone"),
                            ("no zone", "time without a zone"),
                            ("day", "date only"),
                        ],
                        max_length=8,
                    ),
                ),
                ("utc_offset", models.SmallIntegerField(default=0, help_text="In minutes.")),
                ("given_id", models.TextField()),
                ("author", models.CharField(blank=True, max_length=40)),
                ("fingerprint", models.CharField(help_text="A hash of the text.", max_length=24)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comment_aliases",
                        to="corpus.article",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FormerName",
            fields=[
                (
                    "name",
                    models.TextField(help_text="Case-folded.", primary_key=True, serialize=False),
                ),
                (
                    "pseudonym_keys",
                    models.JSONField(default=list, help_text="If the outlet was deleted."),
                ),
                (
                    "outlet",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="former_names",
                        to="corpus.outlet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("article_hash", models.CharField(max_length=24)),
                ("comment_hash", models.CharField(max_length=24)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("article_hash", "comment_hash"), name="one_tombstone"
                    )
                ],
            },
        ),
    ]
