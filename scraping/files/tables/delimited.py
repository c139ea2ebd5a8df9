"""CSV, with any usual separator, as spreadsheets and scripts save it."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from charset_normalizer import from_bytes

from scraping.files.entries import FileError, Options, Rejected
from scraping.files.tables.cells import unescape_formula
from scraping.files.tables.table import GridRow, Table, find_header, table_below
from scraping.files.unpacking import MAX_LINE_LENGTH, MIB, first_bytes, read_lines

_SEPARATORS = ",;\t|"
# What Excel and LibreOffice write in western countries, likeliest first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 4 * MIB

csv.field_size_limit(MAX_LINE_LENGTH)


def delimited_table(path: Path, options: Options) -> list[Table]:
    """The file's one table, or none if it is empty."""
    encoding = options.encoding or encoding_of(path)
    grids = [partial(_grid, path, encoding, separator) for separator in _SEPARATORS]
    readings = [(header, grid) for grid in grids if (header := find_header(grid(), options))]
    if not readings:
        return []
    header, grid = max(readings, key=lambda pair: (pair[0].known_names, pair[0].rows_as_wide))
    return [table_below(header.row, grid)]


def encoding_of(path: Path) -> str:
    sample = first_bytes(path, _SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]  # Never half a character.
    fits = from_bytes(sample, cp_isolation=_ENCODINGS)
    if not fits:
        raise FileError(
            "The text is in an unusual encoding; save it as CSV UTF-8, or name its encoding.",
            "encoding",
        )
    names = [name for fit in fits for name in fit.could_be_from_charset]
    return min(names, key=_ENCODINGS.index)


def _grid(path: Path, encoding: str, separator: str) -> Iterator[GridRow | Rejected]:
    lines = _Lines(read_lines(path, encoding))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for number in count(1):
        # A cell with line breaks is one row of a spreadsheet, and several lines of an editor.
        line = lines.start_row()
        place = f"row {number}" if line == number else f"row {number} (line {line})"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            lines.keep_only_first()
            yield Rejected(place, "A quotation mark is not closed, or not doubled within a cell.")
        else:
            if any(map(str.strip, cells)):
                yield GridRow(place, number, list(map(unescape_formula, cells)))


class _Lines:
    """Lines that can be read again, so that an unclosed quotation mark costs one row only."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self._of_row: list[str] = []
        self._before_row = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self._of_row.append(self._again.popleft() if self._again else next(self._lines))
        return self._of_row[-1]

    def start_row(self) -> int:
        """The number of the line that the next row starts on."""
        self._before_row += len(self._of_row)
        self._of_row.clear()
        return self._before_row + 1

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self._of_row[1:]))
        del self._of_row[1:]
