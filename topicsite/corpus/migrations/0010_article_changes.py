from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0009_articles_by_language"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                fields=["day", "outlet", "text_revision", "id"], name="article_changes"
            ),
        ),
    ]
