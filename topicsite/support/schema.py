"""Find a database's tables, and bring them up to this version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from topicsite.support.errors import UserError


def location() -> str:
    """Where the data is, for a message."""
    name, host = connection.settings_dict["NAME"], connection.settings_dict["HOST"]
    if connection.vendor == "sqlite":
        return str(Path(name).parent)
    return f"the PostgreSQL database {name} on {host or 'this machine'}"


def is_installed(database: BaseDatabaseWrapper) -> bool:
    # Connecting to SQLite would create the file.
    if database.vendor == "sqlite" and not Path(database.settings_dict["NAME"]).exists():
        return False
    return "corpus_article" in database.introspection.table_names()


def refuse_database_file(path: Path) -> None:
    """Closing one of SQLite's files after reading it would release this process's locks on it."""
    live = Path(connection.settings_dict["NAME"]).resolve()
    if str(path.resolve()) in (f"{live}{suffix}" for suffix in ("", "-wal", "-shm", "-journal")):
        raise UserError(f"{path} is a database file that Topicsite is using; choose another file.")


def upgrade(database: BaseDatabaseWrapper) -> None:
    with schema_lock(database):
        executor = MigrationExecutor(database)
        loader = executor.loader
        squashed = {name for squash in loader.replacements.values() for name in squash.replaces}
        if set(loader.applied_migrations) - set(loader.disk_migrations) - squashed:
            raise UserError("This data was written by a newer version of Topicsite; upgrade first.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command(
                "migrate", database=database.alias, verbosity=0, interactive=False, skip_checks=True
            )


@contextmanager
def schema_lock(database: Any) -> Iterator[None]:
    """For creating tables, which PostgreSQL does not let two sessions do at once."""
    if database.vendor != "postgresql":
        yield
        return
    with database.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('topicsite migrations'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")
