"""Found themes, in a table of bounded size. A set that is dropped is found again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from topicsite.analysis.models.themes import StoredThemes
from topicsite.analysis.themes.selection import CommentSelection
from topicsite.support.bulk import batched

MOST_SETS = 5000
MOST_COMMENTS = 5_000_000  # in all sets together, at about ten bytes each
_PAGE_WAIT_MS = 1000

logger = logging.getLogger(__name__)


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
    row = StoredThemes.objects.filter(pk=selection.key).exclude(state="").first()
    if row is None:
        return None
    themes = [Theme(key, row.labels[key], ids) for key, ids in row.members]
    raised = list(map(Theme._make, row.raised))
    return ThemeSet(row.state, row.comment_count, row.read_count, row.by_meaning, themes, raised)


def stored_members(selection: CommentSelection) -> dict[str, list[int]]:
    """The comments of each theme, by its key. These outlast `forget_themes`."""
    rows = StoredThemes.objects.filter(pk=selection.key)
    return dict(rows.values_list("members", flat=True).first() or [])


@transaction.atomic
def store_themes(selection: CommentSelection, found: ThemeSet) -> None:
    fields = {
        "found": timezone.now(),
        "comment_count": found.comment_count,
        "read_count": found.read_count,
        "by_meaning": found.by_meaning,
        "state": found.state,
        "labels": {theme.key: theme.label for theme in found.themes},
        "raised": found.raised,
        "members": [(theme.key, theme.comment_ids) for theme in found.themes],
    }
    StoredThemes.objects.update_or_create(pk=selection.key, defaults=fields)
    for batch in batched(list(_beyond_the_limits())):
        StoredThemes.objects.filter(pk__in=batch).delete()


def store_after_page(selection: CommentSelection, found: ThemeSet) -> None:
    """Once the page's read-only snapshot has ended, and not if it would wait for a long write."""

    def store() -> None:
        try:
            with _short_wait():
                store_themes(selection, found)
        except OperationalError as error:
            logger.info("Themes were not stored, and will be found again: %s", error)

    transaction.on_commit(store)


def forget_themes() -> None:
    """Drops every word. Ids stay, so that themes keep their addresses when they are found again."""
    StoredThemes.objects.update(state="", labels={}, raised=[])


def _beyond_the_limits() -> Iterator[str]:
    newest_first = StoredThemes.objects.order_by("-found").values_list("pk", "read_count")
    comments = 0
    for place, (pk, read_count) in enumerate(newest_first):
        comments += read_count
        if place >= MOST_SETS or comments > MOST_COMMENTS:
            yield pk


@contextmanager
def _short_wait() -> Iterator[None]:
    if connection.vendor != "sqlite":  # Others let several write at once.
        yield
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_PAGE_WAIT_MS}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
