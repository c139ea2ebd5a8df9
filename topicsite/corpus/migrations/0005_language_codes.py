"""Languages were stored as files spelled them, and short texts were taken for rare dialects."""

from typing import Any

from django.db import migrations
from django.db.models import F

from models_core.text.language import detect_language, language_code


def correct(apps: Any, schema_editor: Any) -> None:
    articles = apps.get_model("corpus", "Article").objects.using(schema_editor.connection.alias)
    for stored in set(articles.values_list("language", flat=True).distinct()):
        code = language_code(stored)
        if code == stored:
            continue
        for pk in list(articles.filter(language=stored).values_list("pk", flat=True)):
            row = articles.filter(pk=pk)
            text, title = row.values_list("text", "title").get()
            if (language := code or detect_language(text or title)) != stored:
                raised = {name: F(name) + 1 for name in ("revision", "text_revision")}
                row.update(language=language, **raised)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0004_identity")]
    operations = [migrations.RunPython(correct, migrations.RunPython.noop)]
