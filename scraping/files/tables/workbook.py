"""The visible sheets of an xlsx workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from scraping.files.entries import FileError, Options
from scraping.files.tables.cells import text_of
from scraping.files.tables.table import GridRow, Table, find_header, table_below
from scraping.files.unpacking import check_size

# openpyxl lets through whatever its parts raise. defusedxml's refusal of entities is a ValueError.
_DAMAGE = (
    EOFError, LookupError, SyntaxError, TypeError, ValueError, zipfile.BadZipFile, zlib.error
)  # fmt: skip

# They tell of styles and extensions that would be lost on saving, and nothing is saved.
warnings.filterwarnings("ignore", module="openpyxl")


@contextmanager
def workbook_tables(path: Path, options: Options) -> Iterator[list[Table]]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        with _damage_reported():
            # A member cannot unpack to more than it declares: zipfile stops there.
            declared = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            check_size(declared, path.stat().st_size)
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(workbook):
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            tables = []
            for sheet in sheets:
                grid = partial(_grid, sheet, f"sheet “{sheet.title}”, " if sheets[1:] else "")
                if header := find_header(grid(), options):
                    tables.append(table_below(header.row, grid, sheet.title))
            yield tables


def _grid(sheet: Any, prefix: str) -> Iterator[GridRow]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    with _damage_reported():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [unescape(_cell_text(value)) for value in values]
            if any(map(str.strip, cells)):
                yield GridRow(f"{prefix}row {number}", number, cells)


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()  # A workbook keeps a date as its midnight.
    return value.isoformat() if isinstance(value, date | time) else text_of(value)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise FileError("The workbook is damaged; open it and save it again.") from error
