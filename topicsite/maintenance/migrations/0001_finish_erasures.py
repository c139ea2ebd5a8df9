from typing import Any

from django.db import migrations


def queue_removal(apps: Any, schema_editor: Any) -> None:
    """Earlier erasures left words in results, and sometimes in the file."""
    alias = schema_editor.connection.alias
    jobs = apps.get_model("jobs", "Job").objects.using(alias)
    erased = apps.get_model("corpus", "ErasedCommenter").objects.using(alias)
    if erased.exists() or jobs.filter(kind__in=["delete_outlet", "delete_articles"]).exists():
        jobs.create(
            kind="remove_traces",
            arguments={"of_articles": True},
            title="Remove traces of deleted records",
            queue="analysis",
            lock="results",
        )


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(queue_removal, migrations.RunPython.noop)]
