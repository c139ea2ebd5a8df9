"""Stories get their figures, and pins the articles that their blind spots count."""

from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Count, Max, Min, OuterRef, Subquery, Sum


def count_stories(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    stories = apps.get_model("analysis", "Story").objects.using(database)
    members = apps.get_model("analysis", "StoryArticle").objects.using(database)
    own = members.filter(story=OuterRef("pk")).values("story")
    figures = {
        "language": Min("article__language"),
        "first_day": Min("article__day"),
        "last_day": Max("article__day"),
        "outlet_count": Count("article__outlet", distinct=True),
        "article_count": Count("pk"),
        "comment_count": Sum("article__comment_count"),
    }
    values = {name: Subquery(own.annotate(n=each).values("n")) for name, each in figures.items()}
    stories.exclude(pk__in=members.values("story")).delete()
    # Without a fingerprint, no outlet is said to have missed it until an analysis has looked.
    if stories.update(fingerprint="", **values):
        jobs = apps.get_model("jobs", "Job").objects.using(database)
        if not jobs.filter(kind="analyze", state="queued").exists():
            jobs.create(
                kind="analyze", arguments={}, title="Analysis", queue="analysis", lock="results"
            )


def convert_pins(apps: Any, schema_editor: Any) -> None:
    pins = apps.get_model("analysis", "PinnedComparison").objects
    pins = pins.using(schema_editor.connection.alias)
    for pin in pins.iterator(1):
        names = {pk: name for pk, name, *_ in pin.matrix["outlets"]}
        reports = defaultdict(list)
        for pk, outlet, title, url, day, _, story, *_ in reversed(pin.evidence["articles"]):
            reports[story].append([pk, outlet, names[outlet], title, url, day])
        pin.evidence["stories"] = [
            [pk, title, sorted(names.keys() - {*outlets}), reports[pk]]
            for pk, title, outlets, _ in pin.evidence["stories"]
            if reports[pk]
        ]
        pin.save(update_fields=["evidence"])


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0013_stories_by_window"),
        ("jobs", "0003_priority_and_checkpoint"),
    ]
    operations = [migrations.RunPython(count_stories), migrations.RunPython(convert_pins)]
