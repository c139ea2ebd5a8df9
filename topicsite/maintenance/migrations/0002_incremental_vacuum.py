from typing import Any

from django.db import migrations

_QUICKLY_REWRITTEN = 100 * 2**20


def rewrite(apps: Any, schema_editor: Any) -> None:
    """A larger file is left to its first erasure, so that the upgrade stays short."""
    if schema_editor.connection.vendor == "sqlite":
        with schema_editor.connection.cursor() as cursor:
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            if cursor.fetchone()[0] <= _QUICKLY_REWRITTEN:
                cursor.execute("PRAGMA auto_vacuum = INCREMENTAL")
                cursor.execute("VACUUM")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("maintenance", "0001_finish_erasures")]
    operations = [migrations.RunPython(rewrite, migrations.RunPython.noop)]
