"""Stored verdicts were positional lists, which a new field would have shifted."""

from typing import Any

from django.db import migrations, models

FIELDS = ["label", "relevance", "reason", "nearest", "subject", "links"]


def name_fields(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    verdicts = apps.get_model("analysis", "Verdict").objects.using(database)
    for pk, values in list(verdicts.filter(corrected=True).values_list("pk", "overruled")):
        if values:
            verdicts.filter(pk=pk).update(overruled=dict(zip(FIELDS, values, strict=True)))

    staged = apps.get_model("analysis", "StagedAnalysis").objects.using(database)
    for pk in list(staged.values_list("pk", flat=True)):
        result = staged.get(pk=pk).result
        result["verdicts"] = [dict(zip(FIELDS, each, strict=True)) for each in result["verdicts"]]
        staged.filter(pk=pk).update(result=result)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0005_article_analysis")]

    operations = [
        migrations.AlterField(
            "verdict",
            "subject",
            models.SmallIntegerField(
                help_text="A position in ArticleAnalysis.subjects.", null=True
            ),
        ),
        migrations.RunPython(name_fields),
    ]
