"""Full-text search: FTS5 tables kept by triggers on SQLite, GIN indexes on PostgreSQL.

The index is installed after every `migrate` and not by a migration, because Django alters a SQLite
table by copying it, which drops its triggers.
"""

from typing import Any, Generic, NamedTuple, TypeVar

import regex
from django.db import connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from topicsite.corpus.models import Article, Comment

_PART = regex.compile(r'(-?)(?:["“„«]([^"“”»]*)["“”»]|(\S+))')
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_MOST_PHRASES = 30
Record = TypeVar("Record", Article, Comment)

# Ranking reads every match, which for a word as common as "the" would keep the user waiting.
MOST_RANKED = 2000
INDEXED = {"corpus_article": ("title", "text"), "corpus_comment": ("text",)}
# PostgreSQL refuses a tsvector above 1 MB, and with it the row.
_POSTGRESQL_CHARACTERS = 200_000


class Query(NamedTuple):
    """A user's search as phrases of plain words, so that none of it can act as an operator."""

    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Query":
        """All words must occur, "words in quotes" together, and a -word must not."""
        wanted: list[str] = []
        unwanted: list[str] = []
        for minus, quoted, bare in _PART.findall(text)[:_MOST_PHRASES]:
            if words := _WORD.findall(quoted or bare):
                (unwanted if minus else wanted).append(" ".join(words))
        return cls(tuple(wanted), tuple(unwanted))

    def to_syntax(self, negation: str) -> str:
        wanted = [f'"{phrase}"' for phrase in self.wanted]
        return " ".join([*wanted, *(f'{negation}"{phrase}"' for phrase in self.unwanted)])


class Matches(NamedTuple, Generic[Record]):
    records: QuerySet[Record]
    total: int | None
    """None if there are more than MOST_RANKED. Then the latest stored come first, not the best."""


def search(records: QuerySet[Record], text: str) -> Matches[Record]:
    query = Query.parse(text)
    if not query.wanted:
        return Matches(records.none(), 0)
    table = records.model._meta.db_table
    if connection.vendor == "sqlite":
        # The plus keeps the planner from running the whole search again for each filtered row.
        found = records.order_by().extra(
            tables=[f"{table}_search"],
            where=[f"+{table}_search.rowid = {table}.id", f"{table}_search MATCH %s"],
            params=[query.to_syntax("NOT ")],
        )
        best = found.extra(order_by=[f"{table}_search.rank", "-id"])
        latest = found.extra(order_by=[f"-{table}_search.rowid"])
    else:
        document, wanted = _postgresql_document(table), "websearch_to_tsquery('english', %s)"
        parameters = [query.to_syntax("-")]
        found = records.order_by().extra(where=[f"{document} @@ {wanted}"], params=parameters)
        best = found.order_by(RawSQL(f"ts_rank({document}, {wanted}, 1)", parameters).desc(), "-pk")
        latest = found.order_by("-pk")
    total = found[: MOST_RANKED + 1].count()
    return Matches(best, total) if total <= MOST_RANKED else Matches(latest, None)


def _postgresql_document(table: str) -> str:
    """A query must repeat this expression exactly for the index to serve it."""
    text = " || ' ' || ".join(f"{table}.{column}" for column in INDEXED[table])
    return f"to_tsvector('english', left({text}, {_POSTGRESQL_CHARACTERS}))"


def install_index(using: str, **signal: Any) -> None:
    database = connections[using]
    with transaction.atomic(using), database.cursor() as cursor:
        for table in INDEXED.keys() & database.introspection.table_names(cursor):
            if database.vendor == "sqlite":
                _install_sqlite(cursor, table)
            else:
                cursor.execute(
                    f"CREATE INDEX IF NOT EXISTS {table}_search ON {table} "
                    f"USING gin ({_postgresql_document(table)})"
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
