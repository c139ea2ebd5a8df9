from django.conf import settings
from django.db import migrations, models


def remove_theme_files(*_: object) -> None:
    """Themes used to be cached in files, whose words no erasure would reach any more."""
    for path in (settings.DATA_DIR / "themes").glob("*.djcache"):
        path.unlink(missing_ok=True)


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0003_fill_correction_wording"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredThemes",
            fields=[
                (
                    "selection",
                    models.CharField(
                        help_text="Its key.", max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("found", models.DateTimeField()),
                ("comment_count", models.PositiveIntegerField()),
                ("read_count", models.PositiveIntegerField()),
                ("by_meaning", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        help_text="Empty once the words are forgotten.", max_length=32
                    ),
                ),
                ("labels", models.JSONField(help_text="By the theme's key.")),
                (
                    "raised",
                    models.JSONField(help_text="[key, phrase, comment ids] for each phrase."),
                ),
                ("members", models.JSONField(help_text="[key, comment ids] for each theme.")),
            ],
        ),
        migrations.AddField(
            model_name="themeexperiment",
            name="fingerprint",
            field=models.CharField(
                blank=True,
                help_text="Of all that decides its results.",
                max_length=32,
                null=True,
                unique=True,
            ),
        ),
        migrations.RunPython(remove_theme_files, migrations.RunPython.noop),
    ]
