"""Full-text search: FTS5 tables kept by triggers on SQLite, GIN indexes on PostgreSQL.

The index is installed after every `migrate` and not by a migration, because Django alters a SQLite
table by copying it, which drops its triggers.

Chinese, Japanese, Korean and Thai are indexed letter by letter, and the candidates are checked
against the text. So a word is found inside a compound or before a particle, and the index does not
depend on a segmenter's release. The query is what gets cut into words.
"""

import re
from typing import Any, Generic, NamedTuple, TypeVar

import regex
from django.db import connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from models_core.text.tokens import term, words
from topicsite.corpus.models import Article, Comment
from topicsite.support.errors import UserError

_PART = regex.compile(r'(-?)(?:["“„«]([^"“”»]*)["“”»]|(\S+))')
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
# Thai and Lao, Myanmar, Khmer, kana and Han, Hangul. As ranges, which PostgreSQL reads too.
BY_LETTER = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_LETTER = re.compile(f"[{BY_LETTER}]")
_KOREAN = re.compile("[\uac00-\ud7a3]")
_SPACED_MARK = regex.compile(r" \p{M} ")
_BETWEEN_WORDS = r"[\s!-/:-@·‐-…、。「-】・！-／：-？]*"
_MOST_PHRASES = 30
Record = TypeVar("Record", Article, Comment)

# Ranking reads every match, which for a word as common as "the" would keep the user waiting.
MOST_RANKED = 2000
INDEXED = {"corpus_article": ("title", "text"), "corpus_comment": ("text",)}
_SPACING = "spaced_letters"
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
            if phrase := " ".join(_WORD.findall(quoted or bare)):
                if minus:
                    unwanted.append(phrase)
                else:
                    wanted += [phrase] if quoted else _separate_words(phrase)
        return cls(tuple(wanted[:_MOST_PHRASES]), tuple(unwanted))

    def to_syntax(self, negation: str, between_letters: str = " ") -> str:
        """What the index can answer. `condition` has the rest."""
        wanted = [f'"{_indexed_form(phrase, between_letters)}"' for phrase in self.wanted]
        unwanted = [phrase for phrase in self.unwanted if not _LETTER.search(phrase)]
        return " ".join([*wanted, *(f'{negation}"{phrase}"' for phrase in unwanted)])

    def condition(self, columns: tuple[str, ...]) -> Q:
        def holds(phrase: str) -> Q:
            pattern = phrase.replace(" ", _BETWEEN_WORDS)
            return Q(*((f"{column}__iregex", pattern) for column in columns), _connector=Q.OR)

        return Q(
            *(holds(phrase) for phrase in self.wanted if _LETTER.search(phrase)),
            *(~holds(phrase) for phrase in self.unwanted if _LETTER.search(phrase)),
        )


def _separate_words(phrase: str) -> list[str]:
    """The words of what was typed without spaces; a Korean word without its particle."""
    if not _LETTER.search(phrase) or not (found := words(phrase)):
        return [phrase]
    if _KOREAN.search(phrase) and len(found) > 1 and not term(found[-1], "ko"):
        return [phrase.removesuffix(found[-1]).strip() if term(found[-2], "ko") else phrase]
    # A letter by itself would be found nearly anywhere.
    return found if min(map(len, found)) > 1 and " " not in phrase else [phrase]


def _indexed_form(phrase: str, between_letters: str) -> str:
    if not _LETTER.search(phrase):
        return phrase
    return between_letters.join(_SPACED_MARK.sub(" ", _spaced_letters(phrase)).split())


def _spaced_letters(text: str) -> str:
    return text if text.isascii() else _LETTER.sub(r" \g<0> ", text)


class Matches(NamedTuple, Generic[Record]):
    records: QuerySet[Record]
    total: int | None
    """None if there are more than MOST_RANKED. Then the latest stored come first, not the best."""


def matching(records: QuerySet[Record], text: str) -> QuerySet[Record]:
    """A plain filter, fit for a subquery. An empty search leaves every record."""
    if not text.strip():
        return records
    query = Query.parse(text)
    if not query.wanted:
        raise UserError("Give at least one word to search for.")
    table = records.model._meta.db_table
    if connection.vendor == "sqlite":
        sql = f"SELECT rowid FROM {table}_search WHERE {table}_search MATCH %s"
        wanted = query.to_syntax("NOT ")
    else:
        document = _postgresql_document(table)
        sql = f"SELECT id FROM {table} WHERE {document} @@ websearch_to_tsquery('english', %s)"
        wanted = query.to_syntax("-", between_letters='" "')
    return records.filter(query.condition(INDEXED[table]), pk__in=RawSQL(sql, [wanted]))


def search(records: QuerySet[Record], text: str) -> Matches[Record]:
    query = Query.parse(text)
    if not query.wanted:
        return Matches(records.none(), 0)
    table = records.model._meta.db_table
    records = records.filter(query.condition(INDEXED[table]))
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
        # Letters in any order: PostgreSQL keeps only the first 16,383 positions of a text.
        parameters = [query.to_syntax("-", between_letters='" "')]
        found = records.order_by().extra(where=[f"{document} @@ {wanted}"], params=parameters)
        best = found.order_by(RawSQL(f"ts_rank({document}, {wanted}, 1)", parameters).desc(), "-pk")
        latest = found.order_by("-pk")
    total = found[: MOST_RANKED + 1].count()
    return Matches(best, total) if total <= MOST_RANKED else Matches(latest, None)


def _postgresql_document(table: str) -> str:
    """A query must repeat this expression exactly for the index to serve it."""
    text = " || ' ' || ".join(f"{table}.{column}" for column in INDEXED[table])
    text = f"left({text}, {_POSTGRESQL_CHARACTERS})"
    return rf"to_tsvector('english', regexp_replace({text}, '[{BY_LETTER}]', ' \& ', 'g'))"


def add_functions(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """SQLite's triggers call this one, so every connection needs it."""
    if connection.vendor == "sqlite":
        connection.connection.create_function(_SPACING, 1, _spaced_letters, deterministic=True)


def install_index(using: str, **signal: Any) -> None:
    database = connections[using]
    with transaction.atomic(using), database.cursor() as cursor:
        for table in INDEXED.keys() & database.introspection.table_names(cursor):
            if database.vendor == "sqlite":
                _install_sqlite(cursor, table)
            else:
                cursor.execute(f"DROP INDEX IF EXISTS {table}_search")  # It had no spaced letters.
                cursor.execute(
                    f"CREATE INDEX IF NOT EXISTS {table}_words ON {table} "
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
    cursor.execute("SELECT sql FROM sqlite_master WHERE name = %s", [f"{index}_insert"])
    if any(_SPACING in sql for (sql,) in cursor.fetchall()):
        return

    def values(row: str) -> str:
        return ", ".join([f"{row}.id", *(f"{_SPACING}({row}.{each})" for each in INDEXED[table])])

    add = f"INSERT INTO {index} (rowid, {columns}) VALUES ({values('new')});"
    drop = f"INSERT INTO {index} ({index}, rowid, {columns}) VALUES ('delete', {values('old')});"
    for statement in (
        *(f"DROP TRIGGER IF EXISTS {index}_{event}" for event in ("insert", "delete", "update")),
        f"DROP TABLE IF EXISTS {index}",
        f"CREATE VIRTUAL TABLE {index} USING fts5({columns}, content='', "
        "tokenize='porter unicode61 remove_diacritics 2')",
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN {drop} END",
        f"CREATE TRIGGER {index}_update AFTER UPDATE OF {columns} ON {table} "
        f"BEGIN {drop} {add} END",
        f"INSERT INTO {index} (rowid, {columns}) SELECT {values(table)} FROM {table}",
    ):
        cursor.execute(statement)
