"""The documents that the `topics` command reads: a JSON Lines file, or the corpus."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scraping.files.entries import FileError
from scraping.files.unpacking import read_lines, unpacked
from topicsite.corpus.models import Article, Comment
from topicsite.support.errors import UserError


class Document(NamedTuple):
    text: str  # the headline, where there is one, is its first line
    outlet: str = ""
    comments: Sequence[str] = ()
    source: dict[str, str] | None = None  # what identifies it in an export of the corpus
    language: str = ""  # of its article, where that is stored


def file_documents(path: Path) -> list[Document]:
    """One for each line with content. To skip a bad line would shift all later assignments."""
    try:
        with unpacked(path) as plain:
            lines = enumerate(read_lines(plain, "utf-8"), 1)
            return [
                _document(line, f"Line {at} of {path.name}") for at, line in lines if line.strip()
            ]
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except FileError as error:
        raise UserError(f"{path.name}: {error}") from error


def corpus_articles(with_comments: bool) -> list[Document]:
    """In the order of `topicsite export articles`."""
    comments = defaultdict(list)
    if with_comments:
        for article_id, text in Comment.objects.order_by("source_id").values_list(
            "article", "text"
        ):
            comments[article_id].append(text)
    rows = Article.objects.order_by("outlet__name", "source_id").values_list(
        "pk", "outlet__name", "source_id", "title", "text", "language"
    )
    return [
        Document(_headed(title, text), outlet, comments[pk], {"outlet": outlet, "id": key}, code)
        for pk, outlet, key, title, text, code in rows.iterator()
    ]


def corpus_comments() -> list[Document]:
    """In the order of `topicsite export comments`."""
    identity = "article__outlet__name", "article__source_id", "source_id"
    rows = Comment.objects.order_by(*identity).values_list(*identity, "text", "article__language")
    return [
        Document(text, source={"outlet": outlet, "article": article, "id": key}, language=code)
        for outlet, article, key, text, code in rows.iterator()
    ]


def _document(line: str, place: str) -> Document:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise UserError(f"{place} is not JSON; the file must be JSON Lines.") from None
    fields = _fields(row)
    if "text" not in fields or not isinstance(fields["text"], str | None):
        raise UserError(f'{place} has no "text"; each line must be like {{"text": "…"}}.')
    comments = fields["comments"] if isinstance(fields.get("comments"), list) else []
    return Document(
        _headed(_text(fields, "title"), _text(fields, "text")),
        _text(fields, "outlet"),
        [_text(_fields(comment), "text") for comment in comments],
    )


def _fields(row: Any) -> dict[str, Any]:
    return {name.lower(): value for name, value in row.items()} if isinstance(row, dict) else {}


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    # JSON can hold half of a surrogate pair, as a tweet cut short in an emoji does.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _headed(title: str, text: str) -> str:
    return f"{title}\n{text}" if title else text
