import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0018_hottest_index"),
        ("corpus", "0015_list_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="topic",
            name="embedding",
            field=models.BinaryField(default=b"", help_text="The direction of its articles'."),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="embedding",
            field=models.BinaryField(default=b"", help_text="The mean, to centre new articles by."),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="fitted_among",
            field=models.PositiveIntegerField(
                default=0, help_text="Articles, with other periods'."
            ),
        ),
        migrations.AddField(
            model_name="topicpresence",
            name="embedding",
            field=models.BinaryField(default=b""),
        ),
        migrations.AlterField(
            model_name="articletopic",
            name="fits",
            field=models.BinaryField(
                default=b"", help_text="Its best fits, packed in the same way."
            ),
        ),
        migrations.AlterField(
            model_name="articletopic",
            name="share",
            field=models.FloatField(help_text="How well it fits its topic."),
        ),
        migrations.AlterField(
            model_name="articletopic",
            name="topic",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="members",
                to="analysis.topic",
            ),
        ),
        migrations.AddIndex(
            model_name="articletopic",
            index=models.Index(
                fields=["topic", "share", "article", "subtopic"], name="articles_by_fit"
            ),
        ),
    ]
