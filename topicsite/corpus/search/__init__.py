"""Full-text search of articles and comments, with the same hits on every database."""

from typing import Any, Generic, NamedTuple, TypeVar

from django.db import connection
from django.db.models import CharField, Count, F, Max, Min, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Concat, Left, StrIndex
from django.db.models.lookups import In

from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search.index import current_index, forget_deleted_text
from topicsite.corpus.search.query import LONGEST_WORD, Query, fold

__all__ = ["Query", "forget_deleted_text"]  # Besides what is defined here.

Record = TypeVar("Record", Article, Comment)

# Ranking reads every match, which for a word as common as "the" would keep the user waiting.
MOST_RANKED = 2000
_OPENING = 600
_FEW_RECORDS = 50_000
_EVERY_ID = 0, 2**63 - 1


def matching(
    records: QuerySet[Record], text: str, between: tuple[int, int] = _EVERY_ID, scan: bool = False
) -> QuerySet[Record]:
    """A plain filter, fit for a subquery. An empty search leaves every record.

    The index lists all its matches before any other filter applies, which for a common word among
    millions of comments takes seconds. `between` keeps it to a range of primary keys. `scan` has
    SQLite walk another index and not fetch each match, for counts that such an index covers.
    """
    if not text.strip():
        return records
    query = Query.parse(text)
    index = current_index(records.model._meta.db_table)
    found = In(F("pk") + 0 if scan else F("pk"), RawSQL(*index.select(query.root, *between)))
    if between != _EVERY_ID:
        records = records.filter(pk__range=between)
    return records.exclude(found) if query.is_negated else records.filter(found)


def matching_among(records: QuerySet[Record], text: str) -> QuerySet[Record]:
    """As `matching`, and quicker for records that were stored at about one time, as a thread is."""
    return matching(records, text, _key_range(records))


def has_few_matches(model: type[Record], text: str, most: int) -> bool:
    """Whether the index surely has no more than `most` to give. It stops counting there."""
    query = Query.parse(text)
    if query.is_negated:
        return not model.objects.all()[most:].exists()
    sql, parameters = current_index(model._meta.db_table).select(query.root, *_EVERY_ID)
    with connection.cursor() as cursor:
        return not cursor.execute(f"{sql} LIMIT 1 OFFSET {most}", parameters).fetchone()


def latest_matches(
    records: QuerySet[Record], text: str, most: int, before: int | None = None
) -> list[int]:
    """Primary keys, from the highest. It reads the index no further back than it has to."""
    ids: list[int] = []
    low, high = _key_range(records)
    high, span = high if before is None else min(high, before - 1), 16_000
    while high >= low and len(ids) < most:
        window = matching(records, text, (max(low, high - span), high))
        ids += window.order_by("-pk").values_list("pk", flat=True)[: most - len(ids)]
        high, span = high - span - 1, 4 * span
    return ids


def _key_range(records: QuerySet[Any]) -> tuple[int, int]:
    """Their own if they are few, and otherwise that of their table."""
    some = records.order_by().values("pk")[:_FEW_RECORDS]
    found = some.aggregate(count=Count("pk"), low=Min("pk"), high=Max("pk"))
    if found["count"] < _FEW_RECORDS:
        return found["low"] or 1, found["high"] or 0
    return 0, records.model.objects.aggregate(high=Max("pk"))["high"]


def is_in_an_article(phrase: str) -> bool:
    """Whether one has all of these words. They may be lemmas, so longer words count too."""
    starts = (f"{word[:LONGEST_WORD]}{'*' * (len(word) > 3)}" for word in fold(phrase).split())
    return matching(Article.objects.all(), " ".join(starts)).exists()


def is_used(word: str, model: type[Article | Comment]) -> bool:
    """Whether any record has it. It reads only the index, and on SQLite only its first match."""
    if not (tokens := " ".join(fold(word)[:LONGEST_WORD].split()).strip("' ")):
        return False
    index, query = current_index(model._meta.db_table), Query.parse(f'"{tokens}"')
    with connection.cursor() as cursor:
        return cursor.execute(*index.select(query.root, *_EVERY_ID)).fetchone() is not None


class Matches(NamedTuple, Generic[Record]):
    records: QuerySet[Record]
    total: int | None
    """None if there are more than MOST_RANKED. Then the latest stored come first, not the best."""


def search(records: QuerySet[Record], text: str) -> Matches[Record]:
    if not text.strip():
        return Matches(records.none(), 0)
    ids = latest_matches(records, text, MOST_RANKED + 1)
    if len(ids) > MOST_RANKED:
        return Matches(matching(records, text).order_by("-pk"), None)
    order = Value(f",{','.join(map(str, ranked(records.model, ids, text)))},")
    place = StrIndex(order, Concat(Value(","), Cast("pk", CharField()), Value(",")))
    return Matches(records.filter(pk__in=ids).order_by(place), len(ids))


def ranked(model: type[Record], ids: list[int], text: str) -> list[int]:
    """By how densely the opening has the wanted words. A title counts twice."""
    query = Query.parse(text)
    title = ["title"] if model is Article else []
    rows = model.objects.filter(pk__in=ids).values_list("pk", Left("text", _OPENING), *title)
    scores = {}
    for pk, *fields in rows:
        opening = " ".join(fields + fields[1:])
        scores[pk] = query.count_in(opening) / (min(len(opening), _OPENING) + _OPENING), pk
    return sorted(scores, key=scores.__getitem__, reverse=True)
