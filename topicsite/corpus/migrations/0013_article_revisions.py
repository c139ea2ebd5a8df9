from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0012_lookup_indexes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                fields=["language", "id", "revision", "comment_count"], name="article_revisions"
            ),
        ),
    ]
