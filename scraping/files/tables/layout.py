"""Decides what a file's tables hold: articles or comments, and in which columns."""

from dataclasses import dataclass

from scraping.files.entries import FileError, Kind, Options
from scraping.files.tables.columns import (
    FIELDS,
    check_choices,
    guess_kind,
    listed,
    match_columns,
)
from scraping.files.tables.table import Table


@dataclass(frozen=True)
class Layout:
    table: Table
    kind: Kind
    columns: dict[str, str]
    """Field to column."""
    is_kind_known: bool

    @classmethod
    def of(cls, table: Table, options: Options) -> "Layout":
        kind = options.kind or _kind_of_fields(options) or guess_kind(table.columns, table.sample)
        columns = match_columns(table.columns, kind or "articles", options.columns)
        return cls(table, kind or "articles", columns, is_kind_known=kind is not None)

    @property
    def missing(self) -> str:
        """What keeps the table from being read, if anything."""
        if self.kind == "articles":
            return "" if self.columns.keys() & {"text", "url"} else "the articles’ text or address"
        if "text" not in self.columns:
            return "the comments’ text"
        if not self.columns.keys() & {"article", "article_url"}:
            return "the address or id of each comment’s article"
        return ""


def chosen_layouts(tables: list[Table], options: Options) -> list[Layout]:
    """The layouts of the sheet asked for, else of all. Readable ones first, articles first."""
    chosen = [table for table in tables if options.sheet.casefold() in ("", table.name.casefold())]
    if not chosen:
        names = listed([table.name for table in tables])
        raise FileError(f"There is no sheet “{options.sheet}” among {names}.", "sheet")
    layouts = [Layout.of(table, options) for table in chosen]
    return sorted(layouts, key=lambda layout: (bool(layout.missing), layout.kind))


def check_layout(layout: Layout, options: Options) -> None:
    check_choices(layout.table.columns, layout.kind, options.columns)
    if not layout.is_kind_known:
        raise FileError("The rows could be articles or comments; say which they are.", "kind")
    if layout.missing and layout.table.columns:
        raise FileError(
            f"No column is known to hold {layout.missing}; say which of "
            f"{listed(layout.table.columns)} does.",
            "columns",
        )


def _kind_of_fields(options: Options) -> Kind | None:
    """A choice of a column for `parent`, say, shows that the rows are comments."""
    kinds = [kind for kind, fields in FIELDS.items() if options.columns.keys() <= fields.keys()]
    return kinds[0] if len(kinds) == 1 else None
