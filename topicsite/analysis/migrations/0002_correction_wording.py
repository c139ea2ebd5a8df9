from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="correction",
            name="sentence_text",
            field=models.TextField(
                blank=True,
                help_text="As the editor saw it. By this it finds a sentence that comes back.",
            ),
        ),
    ]
