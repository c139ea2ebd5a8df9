"""Turns a table's rows into articles and comments."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

from scraping.dates import Time
from scraping.files.entries import Entry, Found, Kind, LeftOut, Options, Rejected
from scraping.files.tables.cells import (
    RowError,
    TimeReader,
    id_of,
    list_of,
    text_of,
    url_of,
    value_of,
    votes_of,
)
from scraping.files.tables.columns import match_columns
from scraping.files.tables.table import Layout, Row, Table, check_layout, chosen_layouts
from scraping.markup import html_to_line, html_to_text
from scraping.records import Article, Comment, Thread

Fields = dict[str, Any]

_REPLY_KEYS = ("replies", "children", "comments")
# YouTube has no field for the parent: a reply's id is PARENT.CHILD.
_YOUTUBE_REPLY = re.compile(r"(Ug[\w-]{10,})\.[\w-]+")


def read_tables(tables: list[Table], options: Options) -> Iterator[Entry]:
    layouts = chosen_layouts(tables, options)
    for layout in layouts:
        if layout.missing and layout is not layouts[0]:
            yield LeftOut(f"sheets without usual column names (“{layout.table.name}”)")
        else:
            check_layout(layout, options)
            yield from _TableReader(layout, options).entries()


class _TableReader:
    def __init__(self, layout: Layout, options: Options) -> None:
        self._layout = layout
        self._chosen = tuple(options.columns.items())
        self._html = options.html
        self._one_article = _article_fields(options.article)
        self._times = TimeReader(options.date_order, self._all_dates)
        self._has_comment_zero = False
        self._unread_votes = 0
        self._authors_of_wording: dict[int, list[str]] = {}
        self._anonymous_repeats: Counter[int] = Counter()

    def entries(self) -> Iterator[Entry]:
        read = self._article if self._layout.kind == "articles" else self._comment_row
        for row in self._layout.table.rows():
            if isinstance(row, Rejected):
                yield row
                continue
            try:
                yield from read(row.place, self._fields(row))
            except RowError as error:
                yield Rejected(row.place, str(error))
        yield from [LeftOut("vote counts that are not whole numbers")] * self._unread_votes

    def _fields(self, row: Row) -> Fields:
        return _named(row.cells, self._layout.kind, self._chosen)

    def _article(self, place: str, fields: Fields) -> Iterator[Entry]:
        text, url = self._text(fields.get("text"), quotes=False), url_of(fields.get("url"))
        if not text and not url:
            raise RowError("The article has neither text nor a web address.")
        article_id = id_of(fields.get("id"))
        published = self._times.read(place, fields.get("published"), fields.get("time"))
        comments, listed = [], fields.get("comments")
        if isinstance(listed, str) and listed.startswith("[") and list_of(listed) is None:
            yield Rejected(place, "The article’s comments are not a valid JSON list.")
        for where, nested in _nested_comments(place, listed):
            try:
                comments.append(self._comment(where, nested, place))
            except RowError as error:
                yield Rejected(where, str(error))
        article = Article(
            id=article_id,
            outlet=value_of(fields.get("outlet")),
            url=url,
            title=self._title(fields.get("title")),
            text=text,
            byline=value_of(fields.get("byline")).replace("\n\n", ", "),
            published=published,
            language=value_of(fields.get("language")),
            threads=(Thread(tuple(comments)),) if comments else (),
        )
        yield Found(place, article)

    def _comment_row(self, place: str, fields: Fields) -> Iterator[Entry]:
        fields |= self._one_article
        article_id, url = id_of(fields.get("article")), url_of(fields.get("article_url"))
        comment = self._comment(place, fields, article_id or url)
        if not article_id and not url:
            raise RowError("The comment names no article, by web address or by id.")
        article = Article(
            id=article_id,
            outlet=value_of(fields.get("outlet")),
            url=url,
            title=self._title(fields.get("article_title")),
            text=self._text(fields.get("article_text"), quotes=False),
            published=self._times.read(place, fields.get("article_published")),
            threads=(Thread((comment,)),),
        )
        yield Found(place, article, only_comments=True)

    def _comment(self, place: str, fields: Fields, article: str) -> Comment:
        if not (text := self._text(fields.get("text"), quotes=True)):
            raise RowError("The comment has no text.")
        comment_id, parent = id_of(fields.get("id")), id_of(fields.get("parent"))
        if not parent and (reply := _YOUTUBE_REPLY.fullmatch(comment_id)):
            parent = reply[1]
        author = text_of(fields.get("author")).strip()
        published = self._times.read(place, fields.get("published"), fields.get("time"))
        votes = votes_of(fields.get("votes"))
        self._unread_votes += votes is None and bool(value_of(fields.get("votes")))
        # WordPress and others write 0 for "no parent".
        self._has_comment_zero |= comment_id == "0"
        is_reply = parent and (parent != "0" or self._has_comment_zero)
        return Comment(
            id=comment_id or self._synthetic_id(article, text, published, author),
            text=text,
            parent=parent if is_reply else None,
            author=author,
            published=published,
            url=url_of(fields.get("url")),
            votes=votes,
        )

    def _synthetic_id(self, article: str, text: str, published: Time | None, author: str) -> str:
        """The same in every import. Authors of one wording are numbered, as a hash of a name
        could be traced back to it.
        """
        wording = f"{published} {text.split()}"
        key = hash((article, wording))
        authors = self._authors_of_wording.setdefault(key, [])
        if author not in authors:
            authors.append(author)
        seed = f"{wording} {authors.index(author)}"
        # Only an author or a time of day can show that a second "RIP" is the first one again.
        if not author and not isinstance(published, datetime):
            self._anonymous_repeats[key] += 1
            seed += f" {self._anonymous_repeats[key]}" if self._anonymous_repeats[key] > 1 else ""
        return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:16]

    def _text(self, value: Any, *, quotes: bool) -> str:
        text = text_of(value).strip()
        if text and self._html:
            return html_to_text(text, mark_quotes=quotes, keep_newlines=True)
        return text

    def _title(self, value: Any) -> str:
        return html_to_line(text_of(value)) if value and self._html else text_of(value)

    def _all_dates(self) -> Iterator[tuple[str, str]]:
        for row in self._layout.table.rows():
            if isinstance(row, Row):
                fields = self._fields(row)
                nested = _nested_comments(row.place, fields.get("comments"))
                for place, values in [(row.place, fields), *nested]:
                    yield place, text_of(values.get("published"))
                yield row.place, text_of(fields.get("article_published"))


def _article_fields(named: str) -> Fields:
    """The fields that override each row's article, if the user has named one for all."""
    url = url_of(named) if "/" in named else ""
    return {"article": "" if url else named, "article_url": url} if named else {}


def _nested_comments(place: str, comments: Any) -> Iterator[tuple[str, Fields]]:
    """An article's list of comments, with the replies that some exports nest within them."""
    waiting = [(item, None) for item in reversed(list_of(comments) or [])]
    number = 0
    while waiting:
        item, parent = waiting.pop()
        cells = item if isinstance(item, dict) else {"text": item}
        # Its article is known, so a plain "url" is the comment's own.
        fields = _named({"article": place, **cells}, "comments", ())
        if parent is not None:
            fields["parent"] = parent
        number += 1
        yield f"{place}, comment {number}", fields
        for key in _REPLY_KEYS:
            if isinstance(replies := cells.get(key), list):
                waiting.extend((reply, fields.get("id")) for reply in reversed(replies))


def _named(cells: Mapping[str, Any], kind: Kind, chosen: tuple[tuple[str, str], ...]) -> Fields:
    """Matched row by row, because each JSON object may have keys of its own."""
    return {field: cells[column] for field, column in _match(tuple(cells), kind, chosen).items()}


@lru_cache(maxsize=256)
def _match(
    columns: tuple[str, ...], kind: Kind, chosen: tuple[tuple[str, str], ...]
) -> dict[str, str]:
    return match_columns(columns, kind, dict(chosen))
