"""Topics get profiles and labels. They stay on show as they are until the queued analysis."""

from collections import Counter
from itertools import count
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def describe_topics(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection

    def rows(name: str, app: str = "analysis") -> Any:
        return apps.get_model(app, name).objects.using(connection.alias)

    taken = set()
    # Named ones first, so that a label gives way to a user's name.
    for topic in sorted(rows("Topic").order_by("pk"), key=lambda topic: not topic.name):
        mass: Counter[str] = Counter()
        for signature in rows("Subtopic").filter(topic=topic).values_list("signature", flat=True):
            mass.update({term: root**2 for term, root in signature.items()})
        topic.profile = dict(mass.most_common(50))
        topic.anchor = topic.profile if topic.name else {}
        shown = free = topic.name or ", ".join(topic.words[:3])
        for number in count(2):
            if free.casefold() not in taken:
                break
            free = f"{shown[:110]} ({number})"
        taken.add(free.casefold())
        setattr(topic, "name" if topic.name else "label", free)
        topic.save()
    rows("Subtopic").filter(period=None).delete()
    rows("ArticleTopic").filter(article__published=None).update(is_dated=False)

    queued = rows("Job", "jobs").filter(kind="analyze", state="queued")
    if rows("TopicPeriod").exists() and not queued.exists():
        queued.create(
            kind="analyze", arguments={}, title="Analysis", queue="analysis", lock="results"
        )
    if connection.vendor == "postgresql":  # It alters no table that has checks pending.
        connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0016_list_indexes"),
        ("jobs", "0003_priority_and_checkpoint"),
        ("corpus", "0012_lookup_indexes"),
    ]

    operations = [
        migrations.RenameModel("TopicSnapshot", "Subtopic"),
        migrations.CreateModel(
            name="TopicDay",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("digest", models.TextField()),
                ("article_count", models.PositiveIntegerField()),
                (
                    "articles",
                    models.JSONField(
                        help_text="Each one's id, and what its tokens were made from."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TopicPresence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("article_count", models.PositiveIntegerField()),
                ("phrases", models.JSONField()),
                ("profile", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="articletopic",
            name="fits",
            field=models.BinaryField(
                default=b"", help_text="Its highest cosines, packed in the same way."
            ),
        ),
        migrations.AddField(
            model_name="articletopic",
            name="is_dated",
            field=models.BooleanField(default=True, help_text="Copied here for the index's sake."),
        ),
        migrations.AddField(
            model_name="articletopic",
            name="subtopic",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="members",
                to="analysis.subtopic",
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="anchor",
            field=models.JSONField(
                default=dict, help_text="Its profile when a user named, hid or merged it."
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="is_hidden",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="topic",
            name="label",
            field=models.TextField(
                blank=True, help_text="From its words, and unlike any other name."
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="merged_into",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="merged",
                to="analysis.topic",
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="profile",
            field=models.JSONField(
                default=dict, help_text="The terms that articles are assigned by."
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="query",
            field=models.TextField(
                blank=True, help_text="A search that defines it, if a user did."
            ),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="arrivals",
            field=models.PositiveIntegerField(
                default=0, help_text="Articles assigned since its fit."
            ),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="idfs",
            field=models.BinaryField(
                default=b"", help_text="Compressed JSON, to weigh new articles by."
            ),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="is_summed",
            field=models.BooleanField(
                default=True, help_text="Into the topics' words and profiles."
            ),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="outlet_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="topicperiod",
            name="rules",
            field=models.CharField(
                blank=True, help_text="Of the users' edits applied.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="articletopic",
            name="share",
            field=models.FloatField(help_text="How well it fits its topic, from 0 to 1."),
        ),
        migrations.AlterField(
            model_name="subtopic",
            name="article_count",
            field=models.PositiveIntegerField(help_text="Those that are in its topic too."),
        ),
        migrations.AlterField(
            model_name="subtopic",
            name="topic",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="subtopics",
                to="analysis.topic",
            ),
        ),
        migrations.AlterField(
            model_name="topicperiod",
            name="fingerprint",
            field=models.CharField(help_text="Of the settings and its outlets.", max_length=64),
        ),
        migrations.AlterField(
            model_name="topicperiod",
            name="found",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="When its results last changed."
            ),
        ),
        migrations.AddIndex(
            model_name="articletopic",
            index=models.Index(fields=["article", "topic", "is_dated"], name="topics_by_article"),
        ),
        migrations.AddField(
            model_name="topicday",
            name="period",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="days",
                to="analysis.topicperiod",
            ),
        ),
        migrations.AddField(
            model_name="topicpresence",
            name="period",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="presences",
                to="analysis.topicperiod",
            ),
        ),
        migrations.AddField(
            model_name="topicpresence",
            name="topic",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="presences",
                to="analysis.topic",
            ),
        ),
        migrations.RunPython(describe_topics, migrations.RunPython.noop),
        migrations.AlterField(
            model_name="subtopic",
            name="period",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="subtopics",
                to="analysis.topicperiod",
            ),
        ),
    ]
