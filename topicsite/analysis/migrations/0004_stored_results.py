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
            name="StoredResult",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="Of the kind and arguments.",
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        help_text="Of the inputs. Empty after an erasure.", max_length=32
                    ),
                ),
                ("made", models.DateTimeField()),
                ("size", models.PositiveIntegerField(help_text="In bytes.")),
                (
                    "error",
                    models.TextField(blank=True, help_text="Why these inputs give no value."),
                ),
                (
                    "memory",
                    models.BinaryField(
                        help_text="Compressed JSON for the next computation. No words."
                    ),
                ),
                ("value", models.BinaryField(help_text="Compressed JSON.")),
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
