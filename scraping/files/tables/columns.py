"""Which column holds which field, by the names that exports and people give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import median
from typing import Any, NamedTuple

from scraping.files.entries import FileError, Kind
from scraping.files.tables.cells import list_of, text_of


class Field(NamedTuple):
    label: str
    names: str
    """Usual column names, the surest first, in lower case and without spaces or punctuation."""


_OUTLETS = "outlet outletname site sitename medianame publication publisher domain"
_DATES = (
    "published publishedat publisheddate publishdate datepublished publicationdate pubdate "
    "created createdat createdutc createddate createdate datecreated posted postedat postedon "
    "timeparsed datetime timestamp date datum fecha time"
)
_TEXTS = "text fulltext plaintext maintext body bodytext content"
_TIME_OF_DAY = Field("Time of day, if apart from the date", "time timeofday uhrzeit")

FIELDS: dict[Kind, dict[str, Field]] = {
    "articles": {
        "text": Field("Text", f"articletext articlebody {_TEXTS} postcontent storytext"),
        "title": Field("Title", "title headline articletitle posttitle heading titel titre"),
        "url": Field("Address", "url articleurl link permalink weburl canonicalurl address"),
        "published": Field("Date", f"{_DATES} postdate articledate"),
        "time": _TIME_OF_DAY,
        "outlet": Field("Outlet", f"{_OUTLETS} source"),
        "id": Field("Id", "id articleid postid guid uuid"),
        "byline": Field("Byline", "byline author authors authorname writer creator autor"),
        "language": Field("Language", "language lang"),
        "comments": Field("List of comments", "comments"),
    },
    "comments": {
        "text": Field(
            "Text",
            f"comment commenttext commentbody commentcontent kommentar {_TEXTS} message comments",
        ),
        "article_url": Field(
            "Article’s address",
            "articleurl articlelink posturl postlink storyurl pageurl threadurl threadlink",
        ),
        "article": Field(
            "Article’s id", "article articleid commentpostid postid post storyid threadid thread"
        ),
        "id": Field("Comment’s id", "commentid id cid"),
        "parent": Field(
            "Id of the comment it answers",
            "parent parentid parentcommentid parentcomment commentparent replyto replytoid "
            "inreplyto inreplytoid isreplyto isreplytoid",
        ),
        "author": Field(
            "Author",
            "commentauthor commenter author authorname username user displayname "
            "userdisplayname name by autor",
        ),
        "published": Field("Date", f"commentdate commenttime {_DATES}"),
        "time": _TIME_OF_DAY,
        "votes": Field("Votes", "votes likes likecount upvotes score points recommendations"),
        "url": Field("Comment’s own address", "commenturl commentlink url permalink link"),
        "outlet": Field("Outlet", _OUTLETS),
        "article_title": Field("Article’s title", "articletitle posttitle headline title"),
        "article_text": Field("Article’s text", "articletext articlebody"),
        "article_published": Field("Article’s date", "articledate articlepublished postdate"),
    },
}

_NAMES = {
    kind: {name: field.names.split() for name, field in fields.items()}
    for kind, fields in FIELDS.items()
}
_KNOWN = {name for fields in _NAMES.values() for names in fields.values() for name in names}
_SHORTER_THAN_ARTICLES = 1000
_ONLY_OF_COMMENTS = {
    *_NAMES["comments"]["parent"], "comment", "commenttext", "commentbody", "commentcontent",
    "commentid", "commenter", "commentauthor", "commentdate", "kommentar", "cid",
}  # fmt: skip
_NEVER_A_BYLINE = {"user", "username", "displayname", "userdisplayname"}


@lru_cache(maxsize=1024)
def simplified(column: str) -> str:
    """ "Published At", "published_at" and "Published at (UTC)" are one name."""
    return re.sub(r"\(.*\)|[\W_]", "", column.casefold()) if len(column) < 100 else ""


def count_known(cells: Iterable[str], mapped: Iterable[str]) -> int:
    names = set(map(simplified, cells)) - {""}
    return len(names & _KNOWN | names & set(map(simplified, mapped)))


def is_record(cells: Mapping[str, Any]) -> bool:
    """Whether a JSON object is an article or a comment, and not a wrapper around lists of them."""
    fields = match_columns(tuple(cells), "articles")
    has_text = isinstance(cells.get(fields.get("text", "")), str)
    return has_text or fields.keys() >= {"url", "comments"}


def guess_kind(
    columns: Sequence[str], sample: list[dict[str, Any]], chosen: Mapping[str, str]
) -> Kind | None:
    """None if the rows could be either. Comments taken for articles would be published under
    their authors' real names, or offered as a stored article's new text.
    """
    as_articles, as_comments = (
        match_columns(columns, "articles", chosen),
        match_columns(columns, "comments", chosen),
    )

    def values(column: str | None) -> list[str]:
        return [text_of(row.get(column or "")).strip() for row in sample]

    if any(list_of(row.get(as_articles.get("comments", ""))) is not None for row in sample):
        return "articles"
    names = set(map(simplified, columns))
    if _ONLY_OF_COMMENTS & names:
        return "comments"
    has_title = "title" in as_articles
    if "text" not in as_comments and "text" not in as_articles:
        unread = (values(column) for column in columns if column not in as_articles.values())
        has_prose = any(text.count(" ") > 2 for texts in unread for text in texts)
        return "articles" if has_title or ("url" in as_articles and not has_prose) else None

    texts = values(as_comments.get("text") or as_articles["text"])
    are_short = median([len(text) for text in texts if text] or [0]) < _SHORTER_THAN_ARTICLES
    reference = values(
        as_comments.get("article") or as_comments.get("article_url") or as_articles.get("url")
    )
    if _many_texts_share(reference, texts):
        return "comments"
    if has_title:
        shares_titles = not any(reference) and _many_texts_share(
            values(as_articles["title"]), texts
        )
        return None if are_short and (shares_titles or _NEVER_A_BYLINE & names) else "articles"
    has_author = "author" in as_comments
    if not any(reference):
        return None if has_author and are_short else "articles"
    if as_comments.keys() >= {"article", "id"} or (has_author and are_short):
        return "comments"
    return None if has_author or (are_short and "outlet" not in as_articles) else "articles"


def _many_texts_share(articles: list[str], texts: list[str]) -> bool:
    """Many texts under one article are its comments."""
    named = [article for article, _ in set(zip(articles, texts, strict=True)) if article]
    return bool(named) and len(set(named)) <= len(named) * 2 / 3


def match_columns(
    columns: Sequence[str], kind: Kind, chosen: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Field to column. The user's choices come first, and no column serves two fields."""
    chosen = chosen or {}
    matched = {
        field: column
        for field, name in chosen.items()
        if (column := _column_named(name, columns)) is not None
    }
    free = {
        simplified(column): column for column in reversed(columns) if column not in matched.values()
    }
    for field, names in _NAMES[kind].items():
        if field not in chosen and (name := next((n for n in names if n in free), None)):
            matched[field] = free.pop(name)
    # Where nothing else names the article, a plain "url" is the article's.
    names_article = matched.keys() & {"article", "article_url"}
    if kind == "comments" and "url" in matched.keys() - chosen.keys() and not names_article:
        matched["article_url"] = matched.pop("url")
    return matched


def check_choices(columns: Sequence[str], kind: Kind, chosen: Mapping[str, str]) -> None:
    for field, name in chosen.items():
        if field not in FIELDS[kind]:
            fields = ", ".join(FIELDS[kind])
            raise FileError(f"“{field}” is not a field of {kind}; they have: {fields}.", "columns")
        if name and _column_named(name, columns) is None:
            raise FileError(f"There is no column “{name}” among {listed(columns)}.", "columns")


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"“{name[:30]}”" for name in names[:12]) + (" and more" if names[12:] else "")


def _column_named(name: str, columns: Sequence[str]) -> str | None:
    if name in columns:
        return name
    alike = (column for column in columns if simplified(column) == simplified(name) != "")
    return next(alike, None)
