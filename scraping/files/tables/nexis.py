"""A Nexis download as text: numbered documents, with fields such as "BYLINE:" around the body."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, takewhile
from pathlib import Path

from scraping.files.entries import Options
from scraping.files.tables.delimited import encoding_of
from scraping.files.tables.table import Row, Table
from scraping.files.unpacking import first_bytes, read_lines

_START = re.compile(
    r"^[ \t]+(?:.* - )?(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de) \d+)[ \t\r]*$", re.M
)
_DATE = re.compile(r"[^\W\d]+ \d\d?, \d{4}|\d\d?\.? [^\W\d]+ \d{4}")
# Only these are fields: an interview's paragraphs open with a name in capitals too.
_BEFORE_BODY = re.compile(
    r"(BYLINE|AUTOR|AUTEUR|SECTION|RUBRIK|RUBRIQUE|LENGTH|LÄNGE|LONGUEUR|DATELINE|HIGHLIGHT"
    r"|SOURCE|SERIES|ENCART|ORIGINE-DEPECHE|HEADLINE): +(.*)"
)
_AFTER_BODY = re.compile(
    r"(LOAD-DATE|UPDATE(?=: .{0,20}\d{4}$)|DATE-CHARGEMENT|LANGUAGE|SPRACHE|LANGUE|GRAPHIC|GRAFIK"
    r"|GRAPHIQUE|URL(?=: +(?:https?:|www\.|\S+$))|PUBLICATION-TYPE|DOCUMENT-TYPE|JOURNAL-CODE"
    r"|[A-Z-]+(?=: [^a-z(]+\(\d+%\))): +(.*)"  # Index terms, as in "SUBJECT: FERRIES (90%)".
)
_COPYRIGHT = re.compile(r"Copyright \d{4} .{0,200}")
_COLUMNS = {
    "byline": ("BYLINE", "AUTOR", "AUTEUR"),
    "language": ("LANGUAGE", "SPRACHE", "LANGUE"),
    "url": ("URL",),
}
_COVER_BYTES = 2**15


def is_nexis(path: Path) -> bool:
    head = first_bytes(path, _COVER_BYTES)
    text = head.decode(json.detect_encoding(head), "replace").replace("\r", "\n")
    start = _START.search(text)
    # After an open quotation mark, it is a cell of a CSV file that holds such a document.
    return start is not None and text.count('"', 0, start.start()) % 2 == 0


def nexis_table(path: Path, options: Options) -> list[Table]:
    return [Table("", partial(_rows, path, options.encoding or encoding_of(path)))]


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    place = ""
    lines: list[str] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if _START.match(line):
            if place:
                yield Row(place, _document(lines))
            place, lines = f"line {number}", []
        else:
            lines.append(" ".join(line.split()))
    if place:
        yield Row(place, _document(lines))


def _document(lines: list[str]) -> dict[str, str]:
    """The outlet, the date, a headline, fields, the body, and more fields: a paragraph each."""
    blocks = [" ".join(block) for filled, block in groupby(lines, bool) if filled]
    # The notice closes a document. Older downloads open with it, and label headline and body.
    ends = (0, len(blocks) - 1)
    outlet, *rest = [
        block for at, block in enumerate(blocks) if not (at in ends and _COPYRIGHT.fullmatch(block))
    ] or [""]
    dated = next((at for at, block in enumerate(rest[:3]) if _DATE.search(block)), -1)
    date = _DATE.search(rest[dated]) if dated >= 0 else None
    rest = rest[dated + 1 :]
    has_fields = any(map(_BEFORE_BODY.fullmatch, rest[:4]))
    headline = list(
        takewhile(lambda b: not _BEFORE_BODY.fullmatch(b), rest[: 3 if has_fields else 1])
    )
    rest = rest[len(headline) :]
    before = list(takewhile(bool, map(_BEFORE_BODY.fullmatch, rest)))
    body = list(takewhile(lambda block: not _AFTER_BODY.fullmatch(block), rest[len(before) :]))
    after = map(_AFTER_BODY.fullmatch, rest[len(before) + len(body) :])
    fields = {match[1]: match[2] for match in (*before, *after) if match}
    return {
        "outlet": outlet,
        "date": date[0] if date else "",
        "headline": " ".join(headline) or fields.get("HEADLINE", ""),
        "text": "\n\n".join(body).removeprefix("BODY:").strip(),
        **{
            column: next((fields[name] for name in names if name in fields), "")
            for column, names in _COLUMNS.items()
        },
    }
