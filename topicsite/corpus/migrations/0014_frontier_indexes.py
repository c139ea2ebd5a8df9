from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0013_article_revisions"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="trackedpage",
            index=models.Index(fields=["outlet", "visited_at"], name="pages_visited"),
        ),
        migrations.AddIndex(
            model_name="trackedpage",
            index=models.Index(fields=["outlet", "state", "dated"], name="pages_by_state"),
        ),
    ]
