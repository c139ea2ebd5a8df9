"""Rows as CSV, JSON or JSON Lines, a piece at a time so that any size can be streamed."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from scraping.files.tables.cells import escape_formula

Row = Mapping[str, Any]


def csv_lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """Every text is quoted, and one that could be a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)

    def line(cells: Iterable[Any]) -> str:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(map(_cell, cells))
        return buffer.getvalue()

    yield line(columns)
    for row in rows:
        yield line(row[column] for column in columns)


def jsonl_lines(rows: Iterable[Row]) -> Iterator[str]:
    return (_json(row) + "\n" for row in rows)


def json_pieces(rows: Iterable[Row]) -> Iterator[str]:
    """One JSON array."""
    yield "["
    for number, row in enumerate(rows):
        yield (",\n" if number else "\n") + _json(row)
    yield "\n]\n"


def _json(value: Any) -> str:
    encoded = json.dumps(value, ensure_ascii=False, default=_iso_date)
    # Valid JSON as they are, but many readers of JSON Lines end a line at them.
    for separator in "\u0085\u2028\u2029":
        encoded = encoded.replace(separator, f"\\u{ord(separator):04x}")
    return encoded


def _iso_date(value: date) -> str:
    return value.isoformat().replace("+00:00", "Z")


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return _json(value)
    if isinstance(value, date):
        return _iso_date(value)
    return escape_formula(value) if isinstance(value, str) else value
