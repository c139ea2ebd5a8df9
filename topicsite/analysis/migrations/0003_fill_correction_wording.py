from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    sentences = apps.get_model("corpus", "Sentence").objects.filter(pk=OuterRef("sentence"))
    tied = apps.get_model("analysis", "Correction").objects.using(database).exclude(sentence=None)
    tied.update(sentence_text=Subquery(sentences.values("text")))


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_correction_wording")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
