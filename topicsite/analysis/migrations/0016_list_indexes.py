from typing import Any

from django.db import migrations, models
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce


def count_hotspots(apps: Any, schema_editor: Any) -> None:
    hotspots = apps.get_model("analysis", "Hotspot").objects.filter(article=OuterRef("pk"))
    count = hotspots.values("article").annotate(count=Count("article")).values("count")
    analyses = apps.get_model("analysis", "ArticleAnalysis").objects
    analyses.using(schema_editor.connection.alias).update(
        hotspot_count=Coalesce(Subquery(count), 0)
    )


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0015_encodings"),
    ]

    operations = [
        migrations.AddField(
            model_name="articleanalysis",
            name="hotspot_count",
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="articleanalysis",
            index=models.Index(
                fields=[
                    "article",
                    "specific_count",
                    "general_count",
                    "irrelevant_count",
                    "hotspot_count",
                ],
                name="analysis_counts",
            ),
        ),
        migrations.AddIndex(
            model_name="hotspot",
            index=models.Index(fields=["-heat", "sentence", "article"], name="hotspots_by_heat"),
        ),
        migrations.RunPython(count_hotspots, migrations.RunPython.noop),
    ]
