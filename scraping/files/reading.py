"""Opens any supported file. Its content decides the format, whatever its name."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from scraping.files.entries import Entry, FileError, Found, Options, Rejected
from scraping.files.tables.delimited import delimited_table
from scraping.files.tables.json_rows import json_tables
from scraping.files.tables.nexis import is_nexis, nexis_table
from scraping.files.tables.rows import read_tables
from scraping.files.tables.table import Table
from scraping.files.tables.workbook import workbook_tables
from scraping.files.unpacking import ZIP, first_bytes, unpacked
from scraping.files.xml_formats import read_disqus, read_opml, read_wordpress, root_name
from scraping.records import Article
from scraping.urls import outlet_name, url_key

_SUPPORTED = "JSON Lines, JSON, CSV, xlsx, Nexis text, a WordPress or Disqus export, or OPML"
_XML_FORMATS = {
    "rss": ("WordPress export", read_wordpress),
    "disqus": ("Disqus export", read_disqus),
    "opml": ("OPML", read_opml),
}
# A remark above the JSON is not JSON, but it is the JSON reader that can say so.
_JSON_OPENING = re.compile(r"((//|#|```).*\n\s*)*(\{|\[\s*[\[\]{])")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class OpenFile:
    format: str
    _read: Callable[[], Iterator[Entry]]
    tables: list[Table] = field(default_factory=list)
    """Empty for the formats whose fields are fixed."""

    def entries(self) -> Iterator[Entry]:
        """Reads from the start. A fault of the whole file may raise `FileError` at any point."""
        return _reject_id_conflicts(self._read())


@contextmanager
def open_file(path: Path, options: Options | None = None) -> Iterator[OpenFile]:
    options = options or Options()
    with ExitStack() as cleanup:
        path = cleanup.enter_context(unpacked(path))
        head = first_bytes(path)
        opening = head.decode(json.detect_encoding(head), "replace").lstrip()
        if opening.startswith("<"):
            yield _open_xml(path)
            return
        if head.startswith(ZIP):
            name, tables = "xlsx", cleanup.enter_context(workbook_tables(path, options))
        elif head.startswith(_OLD_OFFICE):
            raise FileError("This workbook is .xls or has a password; save it as plain xlsx.")
        elif _JSON_OPENING.match(opening):
            name, tables = "JSON", json_tables(path, options)
        elif "\0" in opening[:16] or opening.startswith("%PDF"):
            raise FileError(f"This is not a file that can be imported; use {_SUPPORTED}.")
        elif is_nexis(path):
            name, tables = "Nexis text", nexis_table(path, options)
        else:
            name, tables = "CSV", delimited_table(path, options)
        if not tables and options.header_row and name != "JSON":
            raise FileError(
                f"Row {options.header_row} is empty; say which has the column names.", "header_row"
            )
        if not tables:
            raise FileError("The file is empty.")
        yield OpenFile(name, partial(read_tables, tables, options), tables)


def _open_xml(path: Path) -> OpenFile:
    root = root_name(path)
    if root not in _XML_FORMATS:
        raise FileError(f"A file of <{root[:40]}> cannot be imported; use {_SUPPORTED}.")
    name, read = _XML_FORMATS[root]
    return OpenFile(name, partial(read, path))


def _reject_id_conflicts(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Rejects a row that reuses an earlier row's id for another text, which would overwrite it."""
    texts = _SeenTexts()
    for entry in entries:
        if not isinstance(entry, Found):
            yield entry
            continue
        article = entry.article
        if (
            article.text
            and not entry.only_comments
            and texts.conflicts(_key(article), article.text)
        ):
            yield Rejected(
                entry.place,
                f"An earlier article has the same {'id' if article.id else 'address'} but another "
                "text. If the rows are comments, import them as comments.",
            )
        else:
            yield from _checked_comments(entry, texts)


def _checked_comments(entry: Found, texts: "_SeenTexts") -> Iterator[Entry]:
    article = entry.article
    owner = (article.outlet, article.id, article.url or (not article.id and article.text))
    for thread in article.threads:
        kept = []
        for comment in thread.comments:
            if texts.conflicts((owner, comment.id), comment.text):
                cause = f"An earlier comment on this article has the id “{comment.id[:40]}” too."
                yield Rejected(entry.place, cause)
            else:
                kept.append(comment)
        if len(kept) < len(thread.comments):
            article = replace(article, threads=(replace(thread, comments=tuple(kept)),))
    yield entry if article is entry.article else replace(entry, article=article)


def _key(article: Article) -> object:
    outlet = article.outlet.casefold() or outlet_name(article.url)
    return outlet, article.id or url_key(article.url) or article.text


class _SeenTexts:
    """Only hashes are kept, so that a million rows take little memory."""

    def __init__(self) -> None:
        self._seen: dict[int, int] = {}

    def conflicts(self, key: object, text: str) -> bool:
        return self._seen.setdefault(hash(key), hash(text)) != hash(text)
