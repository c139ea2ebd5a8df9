"""Give SQLite's free pages back to the disk. PostgreSQL's own autovacuum reuses its space."""

from django.db import connection

_WORTHWHILE_SHARE = 0.25


def compact() -> None:
    """Rewrite the file, which also leaves nothing of deleted rows in it. Writers wait meanwhile."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_worth_compacting() -> bool:
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM pragma_freelist_count, pragma_page_count")
        free, pages = cursor.fetchone()
    return free > _WORTHWHILE_SHARE * pages
