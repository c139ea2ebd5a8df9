from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0017_lasting_topics"),
        ("corpus", "0015_list_indexes"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="hotspot",
            name="hottest_first",
        ),
        migrations.AddIndex(
            model_name="hotspot",
            index=models.Index(
                condition=models.Q(("rank", 1)),
                fields=["-heat", "article", "rank", "stands_out"],
                name="hottest_first",
            ),
        ),
    ]
