"""What every source, whether a site or a file, is reduced to.

Text is plain, with a blank line between paragraphs. In a comment, a quoted paragraph starts
with "> ". Records have no field for e-mail or IP addresses, so none can be stored.
"""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Comment:
    id: str
    """The source's id, unique within the article."""
    text: str
    parent: str | None = None
    """The id of the comment that this answers. That comment may be absent."""
    author: str = ""
    published: datetime | date | None = None
    url: str = ""
    votes: int | None = None
    is_truncated: bool = False
    """The source shows only the start of the text, as behind a "Read more" link."""


@dataclass(frozen=True, slots=True)
class Thread:
    """The comments that one source holds for one article."""

    comments: tuple[Comment, ...] = ()
    source: str = ""
    """The platform's name, or empty for a file."""
    complete: bool = False
    """True only if these are all of the source's comments, so that the others were removed."""
    removed: tuple[str, ...] = ()
    """Ids that the source itself marks as deleted or moderated."""
    as_of: datetime | None = None
    """For a copy that may be stale: it says nothing of comments that are later, or undated."""


@dataclass(frozen=True, slots=True)
class Article:
    """An article as one source gives it. An empty field means "not provided", not "erased"."""

    id: str = ""
    """The source's id, unique within the outlet. Without one, the URL identifies the article."""
    outlet: str = ""
    url: str = ""
    title: str = ""
    text: str = ""
    byline: str = ""
    published: datetime | date | None = None
    """A date if no time is known; a naive datetime if its zone is unknown."""
    language: str = ""
    threads: tuple[Thread, ...] = ()
