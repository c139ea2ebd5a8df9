from django.db import migrations, models

_COPY = "INSERT INTO analysis_articlefeature (article_id, made_from, kind, encoder, data)"
_COPY += " SELECT article_id, made_from, "


class Migration(migrations.Migration):
    dependencies = [("analysis", "0006_verdicts_by_field_name")]

    operations = [
        migrations.RenameModel("TopicForm", "TopicSnapshot"),
        migrations.AlterField(
            "topicsnapshot",
            "topic",
            models.ForeignKey("analysis.topic", models.CASCADE, related_name="snapshots"),
        ),
        migrations.AlterField(
            "topicsnapshot",
            "period",
            models.ForeignKey(
                "analysis.topicperiod", models.SET_NULL, null=True, related_name="snapshots"
            ),
        ),
        migrations.AlterField(
            "articletopic",
            "mix",
            models.BinaryField(default=b"", help_text="Its leading topics, from pack_mixes."),
        ),
        migrations.CreateModel(
            "ArticleFeature",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "article",
                    models.ForeignKey("corpus.article", models.CASCADE, related_name="features"),
                ),
                ("kind", models.CharField(max_length=20)),
                (
                    "made_from",
                    models.TextField(help_text="The versions of the code and of its inputs."),
                ),
                ("encoder", models.TextField(blank=True)),
                ("data", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=["kind", "article"], name="one_feature_per_kind")
                ]
            },
        ),
        migrations.RunSQL(
            [
                _COPY + "'tokens', '', compressed FROM analysis_articletokens",
                _COPY + "'terms', '', wording FROM analysis_articlevector",
                _COPY + "'opening', encoder, opening"
                " FROM analysis_articlevector WHERE opening IS NOT NULL",
            ],
            migrations.RunSQL.noop,
        ),
        migrations.DeleteModel("ArticleTokens"),
        migrations.DeleteModel("ArticleVector"),
    ]
