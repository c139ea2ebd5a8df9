"""The themes of a set of comments, found when first asked for and again when the set changes."""

import threading
from typing import NamedTuple

from topicsite.analysis.themes import background
from topicsite.analysis.themes.selection import CommentSelection
from topicsite.analysis.themes.store import Theme, ThemeSet, stored_themes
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
            from topicsite.analysis.themes.finding import refresh_themes

            return Answer(refresh_themes(selection), comment_count, False)
        finally:
            _turns.release()
    return Answer(stored, comment_count, True)


def find_theme(selection: CommentSelection, key: str) -> Theme | None:
    """As the pages last showed it."""
    themes = stored_themes(selection) or current_themes(selection).themes
    return themes.find(key) if themes else None


def article_themes(article: Article) -> list[Theme]:
    """Only what is stored, so that it costs the reader no query."""
    themes = stored_themes(CommentSelection(article=article.pk))
    return themes.themes + themes.raised if themes else []


def theme_comment_ids(article: Article, key: str) -> list[int] | None:
    theme = find_theme(CommentSelection(article=article.pk), key)
    return theme.comment_ids if theme else None
