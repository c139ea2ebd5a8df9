"""Clear deleted rows out of the database's files."""

import time
from datetime import datetime

from django.db import connection

from topicsite.maintenance.copying import all_tables
from topicsite.support.snapshot import busy_timeout

_WORTHWHILE_SHARE = 0.25
# Long enough for a page. On SQLite, writers wait meanwhile.
WAIT_SECONDS = 5.0


def compact() -> bool:
    """False if a reader, such as a download, may still see the rows and so keeps them there."""
    if connection.in_atomic_block:  # Neither database can do it within a transaction.
        return False
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # `PRAGMA secure_delete` would be cheaper, but it misses the stale copies of rows that
            # stay in a page when the tree is rebalanced.
            cursor.execute("VACUUM")
            return wait_for_readers()
        names = ", ".join(connection.ops.quote_name(each._meta.db_table) for each in all_tables())
        # The planner's statistics hold sample values.
        cursor.execute(f"VACUUM (ANALYZE, INDEX_CLEANUP ON) {names}")
        return True


def wait_for_readers() -> bool:
    """Wait briefly for those who see an older state of the database. True if none is left."""
    if connection.in_atomic_block:
        return False
    if connection.vendor == "sqlite":
        return _truncate_wal()
    with connection.cursor() as cursor:
        [now] = cursor.execute("SELECT now()").fetchone()
    deadline = time.monotonic() + WAIT_SECONDS
    while _has_snapshot_before(now):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def is_worth_compacting() -> bool:
    if connection.vendor != "sqlite":  # PostgreSQL's autovacuum reuses its space.
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM pragma_freelist_count, pragma_page_count")
        free, pages = cursor.fetchone()
    return free > _WORTHWHILE_SHARE * pages


def _truncate_wal() -> bool:
    with busy_timeout(WAIT_SECONDS), connection.cursor() as cursor:
        # It reports a reader in its result, and not as an error.
        is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy


def _has_snapshot_before(moment: datetime) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND backend_xmin IS NOT NULL AND xact_start < %s",
            [moment],
        )
        return cursor.fetchone() is not None
