"""Earlier analyses stay current. A thread is encoded once more, when it next changes."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def forget_the_release(apps: Any, schema_editor: Any) -> None:
    """The linker's first version takes the place of the program's."""
    backgrounds = apps.get_model("analysis", "FittedBackground").objects
    for fitted in backgrounds.using(schema_editor.connection.alias).defer("data"):
        method, _, *versions = fitted.recipe.split()
        fitted.recipe = " ".join([method, "1", *versions])
        fitted.save(update_fields=["recipe"])


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0014_fill_stories"),
        ("corpus", "0011_outlet_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="ArticleEncoding",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.article",
                    ),
                ),
                (
                    "recipe",
                    models.TextField(
                        help_text="The encoder, the packing's version and the language."
                    ),
                ),
                (
                    "checksum",
                    models.IntegerField(help_text="Of the recipe and the article's text."),
                ),
                ("origin", models.IntegerField(help_text="The checksum before any small edits.")),
                (
                    "first_length",
                    models.PositiveIntegerField(help_text="Its sentences before those edits."),
                ),
                (
                    "slots",
                    models.JSONField(help_text="Their primary keys, and then those of later ones."),
                ),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="articleanalysis",
            name="whole_size",
            field=models.PositiveIntegerField(
                help_text="Its comments when all of them were last scored together.", null=True
            ),
        ),
        migrations.AddField(
            model_name="commentvector",
            name="checksum",
            field=models.IntegerField(
                help_text="Of its text and ArticleEncoding.origin.", null=True
            ),
        ),
        migrations.AddField(
            model_name="commentvector",
            name="details",
            field=models.BinaryField(help_text="See models_core.alignment.encodings.", null=True),
        ),
        migrations.AddField(
            model_name="verdict",
            name="checksum",
            field=models.IntegerField(help_text="Of the texts that it was made from.", null=True),
        ),
        migrations.AlterField(
            model_name="commentvector",
            name="data",
            field=models.BinaryField(help_text="The pooled vector. See analysis.encoding.unpack."),
        ),
        migrations.AlterField(
            model_name="fittedbackground",
            name="recipe",
            field=models.CharField(help_text="The method and the models' versions.", max_length=80),
        ),
        migrations.AddIndex(
            model_name="articleanalysis",
            index=models.Index(
                fields=["background_number", "encoder", "layer_number", "article"],
                name="analyses_by_model",
            ),
        ),
        migrations.AddConstraint(
            model_name="articleanalysis",
            constraint=models.UniqueConstraint(
                fields=("article", "revision"), name="analysed_revisions"
            ),
        ),
        migrations.DeleteModel(
            name="StagedAnalysis",
        ),
        migrations.RunPython(forget_the_release, migrations.RunPython.noop),
    ]
