from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0014_frontier_indexes"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="article",
            name="articles_by_day",
        ),
        migrations.RemoveIndex(
            model_name="article",
            name="articles_by_outlet",
        ),
        migrations.RemoveIndex(
            model_name="article",
            name="articles_by_language",
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                fields=["day", "outlet", "comment_count", "published"], name="articles_by_day"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                fields=["outlet", "day", "language", "comment_count", "published"],
                name="articles_by_outlet",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                fields=["language", "day", "outlet", "comment_count", "published"],
                name="articles_by_language",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("text", "")), fields=["outlet"], name="articles_lacking_text"
            ),
        ),
    ]
