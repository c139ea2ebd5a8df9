"""JSON Lines, a JSON list of objects, or an object that holds such lists."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from scraping.files.entries import FileError, Options, Rejected
from scraping.files.tables.columns import is_record
from scraping.files.tables.known_layouts import known_layout
from scraping.files.tables.table import Row, Table
from scraping.files.unpacking import MIB, first_bytes, read_lines

# A document is parsed whole, which takes several times its size in memory.
MAX_DOCUMENT_BYTES = 256 * MIB

_BETWEEN_VALUES = re.compile(r"[\s,]*")
# Not strict: scripts that build JSON by hand leave tabs and line breaks in their strings.
_DECODER = json.JSONDecoder(strict=False)


def json_tables(path: Path, options: Options) -> list[Table]:
    encoding = options.encoding or json.detect_encoding(first_bytes(path))
    if _has_an_object_a_line(path, encoding):
        return [Table("", partial(_line_rows, path, encoding))]
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise FileError(
            f"A JSON document may hold {MAX_DOCUMENT_BYTES // MIB} MiB; use JSON Lines for more."
        )
    rows = list(_document_rows("".join(read_lines(path, encoding))))
    if len(rows) == 1 and isinstance(rows[0], Row) and _is_wrapper(rows[0].cells):
        lists = {key: value for key, value in rows[0].cells.items() if _holds_objects(value)}
        if lists:
            return [Table(key, partial(_item_rows, key, items)) for key, items in lists.items()]
    return [Table("", rows.__iter__)] if rows else []


def _is_wrapper(cells: dict[str, Any]) -> bool:
    return not is_record(cells) and not known_layout([cells])


def _has_an_object_a_line(path: Path, encoding: str) -> bool:
    """A few lines are tried, since the first may be the damaged one."""
    top = list(islice(filter(str.strip, read_lines(path, encoding)), 5))
    if len(top) < 2 or top[0].strip() == "{" or top[0].lstrip().startswith("["):
        return False
    return any(isinstance(_line_row("", line), Row) for line in top)


def _line_rows(path: Path, encoding: str) -> Iterator[Row | Rejected]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.isspace():
            yield _line_row(f"line {number}", line)


def _line_row(place: str, line: str) -> Row | Rejected:
    try:
        return _row(place, _DECODER.decode(line.rstrip().removesuffix(",")))
    except (ValueError, RecursionError) as error:
        return Rejected(place, f"The line is not valid JSON: {_fault(error)}.")


def _document_rows(text: str) -> Iterator[Row | Rejected]:
    """Steps through a list, or objects that follow each other, to know each one's line."""
    is_list = text.lstrip().startswith("[")
    position = text.index("[") + 1 if is_list else 0
    line, counted_to, item = 1, 0, 0
    while True:
        gap = _BETWEEN_VALUES.match(text, position)
        position = gap.end() if gap else position
        if is_list and text.startswith("]", position):
            is_list, position = False, position + 1
            continue
        if position == len(text) and not is_list:
            return
        line, counted_to = line + text.count("\n", counted_to, position), position
        item += 1
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            where = f"line {getattr(error, 'lineno', line)}"
            raise FileError(
                f"The JSON is damaged or cut short on {where}: {_fault(error)}."
            ) from None
        yield _row(f"line {line}, item {item}", value)


def _item_rows(key: str, items: list[Any]) -> Iterator[Row | Rejected]:
    return (_row(f"“{key}”, item {number}", item) for number, item in enumerate(items, 1))


def _row(place: str, value: Any) -> Row | Rejected:
    if isinstance(value, dict):
        return Row(place, value)
    return Rejected(place, "This is not a JSON object with named fields.")


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return "it is nested too deeply, or a number is too long"
