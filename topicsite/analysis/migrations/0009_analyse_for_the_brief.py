"""Earlier analyses have no places, points or shortlists. They stay on show until replaced."""

from typing import Any

from django.db import migrations


def analyse_again(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    staged = apps.get_model("analysis", "StagedAnalysis").objects.using(database)
    for pk in list(staged.values_list("pk", flat=True)):
        result = staged.get(pk=pk).result | {"points": [], "highlights": []}
        staged.filter(pk=pk).update(result=result, revision=0)

    # No article has revision 0, so these count as out of date.
    analyses = apps.get_model("analysis", "ArticleAnalysis").objects.using(database)
    if analyses.filter(article__comment_count__gt=0).update(revision=0):
        jobs = apps.get_model("jobs", "Job").objects.using(database)
        jobs.create(
            kind="analyze", arguments={}, title="Analysis", queue="analysis", lock="results"
        )


class Migration(migrations.Migration):
    dependencies = [("analysis", "0008_thread_brief"), ("jobs", "0003_priority_and_checkpoint")]
    operations = [migrations.RunPython(analyse_again, migrations.RunPython.noop)]
