"""The options for reading a file, and the entries that reading it yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from scraping.dates import DateOrder
from scraping.records import Article

Kind = Literal["articles", "comments"]


class FileError(Exception):
    """The file as a whole cannot be read. `option` names the field of `Options` that would help."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class Options:
    """The user's settings for a table. What is left empty is detected."""

    kind: Kind | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Field to column name. An empty name leaves the field unread."""
    article: str = ""
    """The address or id of the one article that all rows are comments on."""
    header_row: int | None = None
    """The row with the column names, counted as a spreadsheet does. 0 if there is none."""
    date_order: DateOrder | None = None
    sheet: str = ""
    encoding: str = ""
    html: bool = False
    """The texts are markup, to be reduced to their words, though they may not look it."""
    plain_text: bool = False
    """The texts are to be kept as they are, though they may look like markup."""


@dataclass(frozen=True, slots=True)
class Found:
    place: str
    """Where in the file, as its user would look it up: "row 12", or "line 12" of JSON."""
    article: Article
    only_comments: bool = False
    """The article is only named, by id or URL, to say where its comments belong."""
    stub: Article | None = None
    """An article without text to keep the comments under, if the one named is not stored."""


@dataclass(frozen=True, slots=True)
class Feed:
    place: str
    url: str
    title: str = ""
    site_url: str = ""


@dataclass(frozen=True, slots=True)
class Rejected:
    """A row that is at fault. The cause never repeats a comment or its author's name."""

    place: str
    cause: str


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Something valid that is not wanted, such as a draft. These are counted, not listed."""

    what: str


Entry = Found | Feed | Rejected | LeftOut
