"""Flat rows for the command line, downloads and the API. Each table is defined once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import Hotspot, Kind, Link, Verdict, unpack_scores
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.corpus.models.published import StoredTime
from topicsite.queries.shortlists import kinds_of
from topicsite.support.bulk import batched

Row = dict[str, Any]
_ROWS_AT_ONCE = 100  # Each may hold a long article.


class Table:
    """Columns read from objects: by their own name, by a dotted path, or by a function."""

    def __init__(self, *names: str, **sources: str | Callable[[Any], Any]) -> None:
        self._getters = {
            column: attrgetter(source) if isinstance(source, str) else source
            for column, source in ({name: name for name in names} | sources).items()
        }

    def row(self, item: Any) -> Row:
        return {column: get(item) for column, get in self._getters.items()}

    def of(self, items: Iterable[Any]) -> tuple[list[str], Iterator[Row]]:
        """The columns and rows of a download. A generator of items runs only if it is asked for."""
        return list(self._getters), map(self.row, items)


# The tables that are read straight from the database, each as {column: ORM path}.
_ARTICLES = {
    "id": "source_id",
    "outlet": "outlet__name",
    "url": "url",
    "title": "title",
    "byline": "byline",
    "published": "published",
    "language": "language",
    "comment_count": "comment_count",
    "story": "in_story__story",
    "topic": "main_topic__topic",
    "topic_name": "topic_name",
    "text": "text",
}
_COMMENTS = {
    "outlet": "article__outlet__name",
    "article": "article__source_id",
    "id": "source_id",
    "parent": "parent_source_id",
    "author": "author",
    "published": "published",
    "url": "url",
    "votes": "votes",
    "text": "text",
    "label": "verdict__label",
    "relevance": "verdict__relevance",
    "reason": "verdict__reason",
    "nearest": "verdict__nearest__text",
    "links": "pk",  # The key by which comment_rows looks them up.
    "model": "article__analysis__model",
    "corrected": "verdict__corrected",
    "near": "verdict__near__text",
    "point": "quoted_for_point",
    "kinds": "article",  # With the key, to find editors' marks.
    "scores": "verdict__scores",
    "stance": "verdict__stance",
}
_HOTSPOTS = {
    "outlet": "article__outlet__name",
    "article": "article__source_id",
    "title": "article__title",
    "rank": "rank",
    "sentence": "sentence__text",
    "heat": "heat",
    "comment_count": "comment_count",
    "near_count": "near_count",
    "reader_count": "reader_count",
    "stands_out": "stands_out",
}
_CORRECTIONS = {
    "outlet": "article__outlet__name",
    "article": "article__source_id",
    "comment": "comment_source_id",
    "label": "label",
    "sentence": "shown_text",
    "editor": "editor__username",
    "made": "made",
}
ARTICLE_COLUMNS = list(_ARTICLES)
COMMENT_COLUMNS = list(_COMMENTS)
HOTSPOT_COLUMNS = list(_HOTSPOTS)
CORRECTION_COLUMNS = list(_CORRECTIONS)


def article_rows(articles: QuerySet[Article], **more_columns: str) -> Iterator[Row]:
    name = NullIf("main_topic__topic__name", Value(""))
    shown = Coalesce(name, "main_topic__topic__label", output_field=TextField())
    return _rows(articles.annotate(topic_name=shown), _ARTICLES | more_columns)


def comment_rows(comments: QuerySet[Comment], **more_columns: str) -> Iterator[Row]:
    """A comment that is not analysed yet has no label, relevance, reason or model."""
    alike = Verdict.objects.filter(article=OuterRef("article"), point=OuterRef("verdict__point"))
    quoted = Subquery(alike.order_by("point_rank").values("comment__source_id")[:1])
    for rows in batched(
        _rows(comments.annotate(quoted_for_point=quoted), _COMMENTS | more_columns)
    ):
        ids = [row["links"] for row in rows]
        links, kinds = defaultdict(list), kinds_of(ids, {row["kinds"] for row in rows})
        found = Link.objects.filter(comment__in=ids)
        for comment, text, score in found.values_list("comment", "sentence__text", "score"):
            links[comment].append({"text": text, "score": score})
        for row in rows:
            yield row | {
                "parent": row["parent"] or None,
                "links": links[row["links"]],
                "model": row["label"] and row["model"],
                "corrected": bool(row["corrected"]),
                "kinds": kinds[row["links"]],
                "scores": dict(zip(Kind.values, unpack_scores(row["scores"]), strict=False))
                or None,
            }


def hotspot_rows(hotspots: QuerySet[Hotspot], **more_columns: str) -> Iterator[Row]:
    return _rows(hotspots, _HOTSPOTS | more_columns)


def correction_rows(corrections: QuerySet[Correction]) -> Iterator[Row]:
    # A sentence that was removed is given as the editor saw it.
    shown_text = Coalesce(
        "sentence__text", NullIf("sentence_text", Value("")), output_field=TextField()
    )
    return _rows(corrections.annotate(shown_text=shown_text), _CORRECTIONS)


def outlet_rows(outlets: QuerySet[Outlet], **more_columns: str) -> Iterator[Row]:
    columns = {"name": "name", "url": "url", "article_count": "articles__count"}
    return _rows(outlets.annotate(Count("articles")), columns | more_columns)


def rows_by_id(
    ids: Iterable[int], model: Any, rows_of: Callable[..., Iterable[Row]]
) -> Iterator[Row]:
    """With a column "pk", in the order given. Sorting keys alone is quicker than sorting texts."""
    for batch in batched(ids, _ROWS_AT_ONCE):
        rows = {row["pk"]: row for row in rows_of(model.objects.filter(pk__in=batch), pk="pk")}
        yield from (rows[pk] for pk in batch)


def _rows(records: QuerySet[Any], table: dict[str, str]) -> Iterator[Row]:
    """In the order of the query set."""
    time_fields = StoredTime._fields if "published" in table else ()
    for values in records.values(*{*table.values(), *time_fields}).iterator(
        chunk_size=_ROWS_AT_ONCE
    ):
        row = {column: values[path] for column, path in table.items()}
        if time_fields:
            row["published"] = StoredTime(*(values[name] for name in time_fields)).as_given()
        yield row
