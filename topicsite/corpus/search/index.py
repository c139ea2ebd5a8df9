"""The index: FTS5 tables kept by triggers on SQLite, GIN indexes on PostgreSQL.

It is installed after every `migrate` and not by a migration, because Django alters a SQLite table
by copying it, which drops its triggers.
"""

from typing import Any

from django.db import connection, connections, transaction
from django.db.backends.utils import CursorWrapper

INDEXED = {"corpus_article": ("title", "text"), "corpus_comment": ("text",)}
# PostgreSQL refuses a tsvector above 1 MB, and with it the row.
_POSTGRESQL_CHARACTERS = 200_000


def postgresql_document(table: str) -> str:
    """A query must repeat this expression exactly for the index to serve it."""
    text = " || ' ' || ".join(f"{table}.{column}" for column in INDEXED[table])
    return f"to_tsvector('english', left({text}, {_POSTGRESQL_CHARACTERS}))"


def install(using: str, **signal: Any) -> None:
    database = connections[using]
    with transaction.atomic(using), database.cursor() as cursor:
        for table in INDEXED.keys() & database.introspection.table_names(cursor):
            if database.vendor == "sqlite":
                _install_sqlite(cursor, table)
            else:
                cursor.execute(
                    f"CREATE INDEX IF NOT EXISTS {table}_search ON {table} "
                    f"USING gin ({postgresql_document(table)})"
                )


def forget_deleted_text() -> None:
    """SQLite's index keeps a deleted row's words until its segments are next merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for table in INDEXED:
                cursor.execute(f"INSERT INTO {table}_search ({table}_search) VALUES ('optimize')")


def _install_sqlite(cursor: CursorWrapper, table: str) -> None:
    index, columns = f"{table}_search", ", ".join(INDEXED[table])
    cursor.execute("SELECT 1 FROM sqlite_master WHERE name = %s", [f"{index}_insert"])
    if cursor.fetchone():
        return

    def values(row: str) -> str:
        return ", ".join(f"{row}.{column}" for column in ("id", *INDEXED[table]))

    add = f"INSERT INTO {index} (rowid, {columns}) VALUES ({values('new')});"
    drop = f"INSERT INTO {index} ({index}, rowid, {columns}) VALUES ('delete', {values('old')});"
    for statement in (
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {index} USING fts5({columns}, content={table}, "
        "content_rowid=id, tokenize='porter unicode61 remove_diacritics 2')",
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN {drop} END",
        f"CREATE TRIGGER {index}_update AFTER UPDATE OF {columns} ON {table} "
        f"BEGIN {drop} {add} END",
        f"INSERT INTO {index} ({index}) VALUES ('rebuild')",
    ):
        cursor.execute(statement)
