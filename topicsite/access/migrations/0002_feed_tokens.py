from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="is_for_feed",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="It opens nothing else.",
                verbose_name="for the digest’s feed",
            ),
        ),
    ]
