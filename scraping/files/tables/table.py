"""Rows under column names, and how to find those names in a grid of cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from scraping.files.entries import Options, Rejected
from scraping.files.tables.columns import count_known

SAMPLE_ROWS = 200


class Row(NamedTuple):
    place: str
    cells: dict[str, Any]


class GridRow(NamedTuple):
    place: str
    cells: Sequence[str]


Grid = Callable[[], Iterator[GridRow | Rejected]]


@dataclass(frozen=True)
class Table:
    name: str
    """A sheet's name, or the key of a list in a JSON object. Empty if the file is one table."""
    rows: Callable[[], Iterator[Row | Rejected]]
    """Reads from the start each time."""
    header: Sequence[str] = ()

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        return [row.cells for row in islice(self.rows(), SAMPLE_ROWS) if isinstance(row, Row)]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.header or dict.fromkeys(name for row in self.sample for name in row))


class Header(NamedTuple):
    """The greater of two is the likelier one."""

    known_names: int
    rows_as_wide: int
    row: GridRow


def find_header(grid: Iterable[GridRow | Rejected], options: Options) -> Header | None:
    """The row with most usual column names, else the first full one. Titles may stand above it."""
    top = [row for row in islice(grid, 50) if isinstance(row, GridRow)]
    if not top:
        return None
    widths = sorted(_filled(row) for row in top)
    usual_width = widths[len(widths) // 2]

    def likelihood(row: GridRow) -> tuple[int, bool]:
        known = count_known(row.cells, options.columns.values())
        is_title = _filled(row) < usual_width
        # One usual word, such as "Comments", may be a title or a value.
        return (known if known > 1 or widths[-1] == 1 else 0, not is_title)

    row = max(top, key=likelihood)
    as_wide = sum(len(other.cells) == len(row.cells) > 1 for other in top)
    return Header(likelihood(row)[0], as_wide, row)


def table_below(header: GridRow, grid: Grid, name: str = "") -> Table:
    columns = _distinct_names(header.cells)

    def rows() -> Iterator[Row | Rejected]:
        remaining = grid()
        for row in remaining:
            if row.place == header.place:
                break
        for row in remaining:
            if isinstance(row, Rejected):
                yield row
            elif any(map(str.strip, row.cells[len(columns) :])):
                yield Rejected(
                    row.place, f"The row has more cells than the {len(columns)} columns."
                )
            elif row.cells != header.cells:  # Files joined end to end repeat their header.
                cells = zip_longest(columns, row.cells[: len(columns)], fillvalue="")
                yield Row(row.place, dict(cells))

    return Table(name, rows, columns)


def _filled(row: GridRow) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _distinct_names(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.replace("\ufeff", "").split())
        names[name if name and name not in names else f"{name} (column {number})".strip()] = None
    return list(names)
