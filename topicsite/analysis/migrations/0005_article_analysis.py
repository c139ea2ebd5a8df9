from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0004_stored_results")]

    operations = [
        migrations.RenameModel("Reading", "ArticleAnalysis"),
        migrations.RenameModel("StagedReading", "StagedAnalysis"),
        migrations.AlterField(
            "articleanalysis",
            "article",
            models.OneToOneField(
                "corpus.article",
                models.CASCADE,
                primary_key=True,
                related_name="analysis",
                serialize=False,
            ),
        ),
    ]
