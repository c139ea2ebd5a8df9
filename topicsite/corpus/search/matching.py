"""Narrows articles or comments to those that match a search."""

from typing import Generic, NamedTuple, TypeVar

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search.index import postgresql_document
from topicsite.corpus.search.query import Query

Record = TypeVar("Record", Article, Comment)

# Ranking reads every match, which for a word as common as "the" would keep the user waiting.
MOST_RANKED = 2000


class Matches(NamedTuple, Generic[Record]):
    records: QuerySet[Record]
    total: int | None
    """None if there are more than MOST_RANKED. Then the latest stored come first, not the best."""


def search(records: QuerySet[Record], typed: str) -> Matches[Record]:
    query = Query.parse(typed)
    if not query.wanted:
        return Matches(records.none(), 0)
    table = records.model._meta.db_table
    if connection.vendor == "sqlite":
        # The plus keeps the planner from running the whole search again for each filtered row.
        found = records.order_by().extra(
            tables=[f"{table}_search"],
            where=[f"+{table}_search.rowid = {table}.id", f"{table}_search MATCH %s"],
            params=[query.written("NOT ")],
        )
        best = found.extra(order_by=[f"{table}_search.rank", "-id"])
        latest = found.extra(order_by=[f"-{table}_search.rowid"])
    else:
        document, wanted = postgresql_document(table), "websearch_to_tsquery('english', %s)"
        parameters = [query.written("-")]
        found = records.order_by().extra(where=[f"{document} @@ {wanted}"], params=parameters)
        best = found.order_by(RawSQL(f"ts_rank({document}, {wanted}, 1)", parameters).desc(), "-pk")
        latest = found.order_by("-pk")
    total = found[: MOST_RANKED + 1].count()
    return Matches(best, total) if total <= MOST_RANKED else Matches(latest, None)
