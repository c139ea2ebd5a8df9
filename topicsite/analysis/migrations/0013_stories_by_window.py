import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0012_saved_searches"),
        ("corpus", "0011_outlet_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="CloseArticle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FormerStory",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.AddField(
            model_name="story",
            name="article_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="story",
            name="comment_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="story",
            name="first_day",
            field=models.DateField(default=django.utils.timezone.localdate),
        ),
        migrations.AddField(
            model_name="story",
            name="language",
            field=models.CharField(blank=True, max_length=12),
        ),
        migrations.AddField(
            model_name="story",
            name="last_day",
            field=models.DateField(default=django.utils.timezone.localdate),
        ),
        migrations.AddField(
            model_name="story",
            name="outlet_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="storygrouping",
            name="comments",
            field=models.JSONField(default=dict, help_text="Likewise, when comments were counted."),
        ),
        migrations.AddField(
            model_name="storygrouping",
            name="days",
            field=models.JSONField(
                default=dict, help_text="The digest of each day when it was grouped."
            ),
        ),
        migrations.AddIndex(
            model_name="story",
            index=models.Index(
                fields=[
                    "last_day",
                    "first_day",
                    "language",
                    "outlet_count",
                    "article_count",
                    "comment_count",
                ],
                name="story_figures",
            ),
        ),
        migrations.AddField(
            model_name="closearticle",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="close_to",
                to="corpus.article",
            ),
        ),
        migrations.AddField(
            model_name="closearticle",
            name="story",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="close",
                to="analysis.story",
            ),
        ),
        migrations.AddField(
            model_name="formerstory",
            name="story",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="former",
                to="analysis.story",
            ),
        ),
        migrations.AddConstraint(
            model_name="closearticle",
            constraint=models.UniqueConstraint(fields=("story", "article"), name="close_once"),
        ),
    ]
