"""Found themes, kept in files: a page can save them without waiting for the database's writer.

They hold comments' ids and a few shared words, never a comment's text.
"""

from typing import NamedTuple

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache

from topicsite.analysis.themes.selection import CommentSelection

# The largest set takes about 200 kB and a usual one 1 kB. A set that is dropped is found again.
MOST_SETS = 500
_FORMAT = 1


class Theme(NamedTuple):
    key: str
    label: str
    comment_ids: list[int]  # the most typical first

    @property
    def size(self) -> int:
        return len(self.comment_ids)


class ThemeSet(NamedTuple):
    state: str
    comment_count: int  # on-topic comments in the selection
    read_count: int  # of those, the ones that the themes were found in
    by_meaning: bool
    themes: list[Theme]
    raised: list[Theme]  # what readers bring up and their articles do not

    @property
    def unplaced_count(self) -> int:
        return self.read_count - sum(theme.size for theme in self.themes)

    def find(self, key: str) -> Theme | None:
        return next((theme for theme in self.themes + self.raised if theme.key == key), None)


def stored_themes(selection: CommentSelection) -> ThemeSet | None:
    """The latest found, which the comments may have outgrown."""
    return _files().get(selection.key)


def store_themes(selection: CommentSelection, themes: ThemeSet) -> None:
    _files().set(selection.key, themes)


def forget_themes() -> None:
    _files().clear()


def _files() -> FileBasedCache:
    options = {"TIMEOUT": None, "VERSION": _FORMAT, "OPTIONS": {"MAX_ENTRIES": MOST_SETS}}
    return FileBasedCache(str(settings.DATA_DIR / "themes"), options)
