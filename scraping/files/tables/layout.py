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
    has_one_article: bool
    """The user has named the article, so no column needs to."""

    @classmethod
    def of(cls, table: Table, options: Options) -> "Layout":
        kind = options.kind or _likely_kind(table, options)
        columns = match_columns(table.columns, kind or "articles", options.columns)
        return cls(table, kind or "articles", columns, kind is not None, bool(options.article))

    @property
    def missing(self) -> str:
        """What keeps the table from being read, if anything."""
        if self.kind == "articles":
            return "" if self.columns.keys() & {"text", "url"} else "the articles’ text or address"
        if "text" not in self.columns:
            return "the comments’ text"
        if not self.has_one_article and not self.columns.keys() & {"article", "article_url"}:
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
    columns = listed(layout.table.columns)
    if not layout.is_kind_known and columns:
        raise FileError(
            f"The rows, with the columns {columns}, could be articles or comments; "
            "say which they are.",
            "kind",
        )
    if layout.has_one_article and options.kind == "articles":
        raise FileError("Only comments can be put under one article.", "kind")
    if layout.missing and columns:
        unknown = f"No column is known to hold {layout.missing}; say which of {columns} does"
        if layout.kind == "comments" and "text" in layout.columns:
            raise FileError(f"{unknown}, or name one article for all of them.", "article")
        raise FileError(f"{unknown}.", "columns")


def _likely_kind(table: Table, options: Options) -> Kind | None:
    """A choice of a column for `parent`, say, shows that the rows are comments. One for `title`
    does not show the opposite, since comments often come with their article's title.
    """
    chosen = options.columns.keys()
    possible = [kind for kind, fields in FIELDS.items() if chosen <= fields.keys()]
    if possible == ["comments"]:
        return "comments"
    guess = guess_kind(table.columns, table.sample, options.columns)
    if options.article:
        fields = match_columns(table.columns, "articles")
        guess = None if guess == "articles" and "title" in fields else "comments"
    return None if guess == "comments" and possible == ["articles"] else guess
