from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0011_outlet_groups"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["source_id"], name="articles_by_source_id"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["author"], name="comments_by_author"),
        ),
        migrations.AddIndex(
            model_name="commentalias",
            index=models.Index(fields=["author"], name="aliases_by_author"),
        ),
    ]
