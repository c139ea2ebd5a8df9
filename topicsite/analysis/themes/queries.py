"""The themes of a set of comments, found when first asked for and again when the set changes."""

import threading
from typing import NamedTuple

from topicsite.analysis.themes import background
from topicsite.analysis.themes.selection import CommentSelection
from topicsite.analysis.themes.store import Theme, ThemeSet, store_after_page, stored_themes
from topicsite.corpus.models import Article

# Up to here, a request finds the themes itself.
MOST_WHILE_WAITING = 2000
# Each such request holds a thread of the web server, and the other pages need the rest.
_turns = threading.BoundedSemaphore(2)


class Answer(NamedTuple):
    themes: ThemeSet | None
    comment_count: int
    is_pending: bool
    """Ask again shortly. Until then `themes` is the earlier result, if there is one."""


def current_themes(selection: CommentSelection) -> Answer:
    comment_count, state = selection.state()
    stored = stored_themes(selection)
    if not comment_count:
        return Answer(None, 0, False)
    if stored and stored.state == state:
        return Answer(stored, comment_count, False)
    if comment_count > MOST_WHILE_WAITING:
        background.start_unless_busy(selection)
    elif _turns.acquire(blocking=False):
        try:
            from topicsite.analysis.themes.finding import find_themes

            found = find_themes(selection)
            store_after_page(selection, found)
            return Answer(found, comment_count, False)
        finally:
            _turns.release()
    return Answer(stored, comment_count, True)


def find_theme(selection: CommentSelection, key: str) -> tuple[Theme | None, bool]:
    """As the pages last showed it, less the comments that have left; whether to ask again."""
    stored, is_pending = stored_themes(selection), False
    if not (theme := stored.find(key) if stored else None):
        current, _, is_pending = current_themes(selection)
        if not (theme := current.find(key) if current else None):
            return None, is_pending
    return theme._replace(comment_ids=selection.among(theme.comment_ids)), False


def without_departed(selection: CommentSelection, found: ThemeSet) -> ThemeSet:
    """An outgrown set, less the comments that have since been removed or found off-topic."""

    def narrowed(themes: list[Theme]) -> list[Theme]:
        kept = (theme._replace(comment_ids=selection.among(theme.comment_ids)) for theme in themes)
        return sorted((theme for theme in kept if theme.size), key=lambda theme: -theme.size)

    themes = narrowed(found.themes)
    departed = sum(theme.size for theme in found.themes) - sum(theme.size for theme in themes)
    return found._replace(
        comment_count=found.comment_count - departed,
        read_count=found.read_count - departed,
        themes=themes,
        raised=narrowed(found.raised),
    )


def article_themes(article: Article) -> list[Theme]:
    """Only what is stored, so that the reader does not wait for a model."""
    themes = stored_themes(CommentSelection(article=article.pk))
    return themes.themes + themes.raised if themes else []
