"""How a file would be read, from its first rows, before anything is stored."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from scraping import records
from scraping.files.entries import Feed, FileError, Found, Kind, Options, Rejected
from scraping.files.reading import OpenFile, open_file
from scraping.files.tables.cells import text_of
from scraping.files.tables.layout import chosen_layouts

_ENTRIES_READ = 200
_ROWS_SHOWN = 5


@dataclass
class Preview:
    format: str = ""
    problem: FileError | None = None
    articles: list[records.Article] = field(default_factory=list)
    comments: list[tuple[records.Article, records.Comment]] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)

    # The rest describes a table, and the first one if there are several.
    sheets: list[str] = field(default_factory=list)
    header_row: int | None = None
    kind: Kind | None = None
    """None until the user says, if the rows could be either."""
    examples: dict[str, str] = field(default_factory=dict)
    """Each column with its first value."""
    columns: dict[str, str] = field(default_factory=dict)
    """Field to column."""

    @property
    def is_empty(self) -> bool:
        return not (self.articles or self.comments or self.feeds)


def preview_file(path: Path, options: Options) -> Preview:
    """A file that cannot be read gives a preview with a `problem`, and its columns if known."""
    preview = Preview()
    try:
        with open_file(path, options) as file:
            preview.format = file.format
            if file.tables:
                _describe_table(preview, file, options)
            _read_first_rows(preview, file)
    except FileError as error:
        preview.problem = error
    return preview


def holds_only_comments(path: Path, options: Options) -> bool:
    try:
        preview = preview_file(path, options)
    except OSError:
        return False
    return bool(preview.comments) and not preview.articles


def _describe_table(preview: Preview, file: OpenFile, options: Options) -> None:
    preview.sheets = [table.name for table in file.tables] if len(file.tables) > 1 else []
    layout = chosen_layouts(file.tables, options)[0]
    preview.header_row = layout.table.header_row
    if layout.is_kind_known:
        preview.kind, preview.columns = layout.kind, layout.columns
    for column in layout.table.columns:
        values = (text_of(row.get(column)).strip() for row in layout.table.sample)
        preview.examples[column] = next(filter(None, values), "")


def _read_first_rows(preview: Preview, file: OpenFile) -> None:
    for entry in islice(file.entries(), _ENTRIES_READ):
        if isinstance(entry, Rejected):
            preview.rejected.append(entry)
        elif isinstance(entry, Feed):
            preview.feeds.append(entry)
        elif isinstance(entry, Found):
            article = entry.article
            if not entry.only_comments:
                preview.articles.append(article)
            for thread in article.threads:
                preview.comments += [(article, one) for one in thread.comments[:_ROWS_SHOWN]]
    for rows in (preview.articles, preview.comments, preview.rejected):
        del rows[_ROWS_SHOWN:]
