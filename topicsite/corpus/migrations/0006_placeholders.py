"""Placeholders such as "[deleted]" were stored as readers' words."""

from typing import Any

from django.db import migrations
from django.db.models import F

from scraping.placeholders import is_placeholder


def blank(apps: Any, schema_editor: Any) -> None:
    comments, articles = (
        apps.get_model("corpus", name).objects.using(schema_editor.connection.alias)
        for name in ("Comment", "Article")
    )
    rows = comments.values_list("pk", "article", "text").iterator()
    for pk, article in [(pk, article) for pk, article, text in rows if is_placeholder(text)]:
        comments.filter(pk=pk).update(text="", author="")
        articles.filter(pk=article).update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_language_codes")]
    operations = [migrations.RunPython(blank, migrations.RunPython.noop)]
