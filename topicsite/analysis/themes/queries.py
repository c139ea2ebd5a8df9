"""The themes of a set of comments, found when first asked for and again when the set changes."""

import logging
import threading
from concurrent.futures import Future
from typing import NamedTuple

from django.db import connection

from topicsite.analysis.themes.selection import Selection
from topicsite.analysis.themes.store import Theme, ThemeSet, store_themes, stored_themes
from topicsite.corpus.models import Article
from topicsite.errors import UserError
from topicsite.snapshot import snapshot

logger = logging.getLogger(__name__)

# Up to here a request finds the themes itself. Larger sets take turns on one thread, so that
# neither the web server's threads nor its memory depend on how many are asked for at once.
MOST_WHILE_WAITING = 2000

_lock = threading.Lock()
_in_background: tuple[Selection, Future[None]] | None = None


class Answer(NamedTuple):
    themes: ThemeSet | None
    comment_count: int
    is_pending: bool
    """Ask again shortly. Until then `themes` is the earlier result, if there is one."""


def current_themes(selection: Selection) -> Answer:
    comment_count, state = selection.state()
    stored = stored_themes(selection)
    if not comment_count:
        return Answer(None, 0, False)
    if stored and stored.state == state:
        return Answer(stored, comment_count, False)
    if comment_count <= MOST_WHILE_WAITING:
        return Answer(refresh_themes(selection), comment_count, False)
    _start_in_background(selection)
    return Answer(stored, comment_count, True)


def refresh_themes(selection: Selection) -> ThemeSet:
    from topicsite.analysis.themes.finding import find_themes

    with snapshot():
        themes = find_themes(selection, stored_themes(selection))
    store_themes(selection, themes)
    return themes


def find_theme(selection: Selection, key: str) -> Theme | None:
    """As the pages last showed it."""
    themes = stored_themes(selection) or current_themes(selection).themes
    return themes.find(key) if themes else None


def article_themes(article: Article) -> list[Theme]:
    """Only what is stored, so that it costs the reader no query."""
    themes = stored_themes(Selection(article=article.pk))
    return themes.themes + themes.raised if themes else []


def theme_comment_ids(article: Article, key: str) -> list[int] | None:
    theme = find_theme(Selection(article=article.pk), key)
    return theme.comment_ids if theme else None


def _start_in_background(selection: Selection) -> None:
    """Unless the thread is busy: a page that still wants its themes will ask again."""
    global _in_background
    with _lock:
        if _in_background:
            last_selection, outcome = _in_background
            if not outcome.done():
                return
            _in_background = None
            if last_selection == selection and outcome.exception():
                raise UserError("The themes could not be found. Reload the page to try again.")
        _in_background = selection, Future()
        # A daemon, so that stopping the server does not wait for it.
        threading.Thread(target=_work, args=_in_background, name="themes", daemon=True).start()


def _work(selection: Selection, outcome: Future[None]) -> None:
    try:
        refresh_themes(selection)
    except Exception as error:
        logger.exception("Finding themes failed.")
        outcome.set_exception(error.with_traceback(None))
    else:
        outcome.set_result(None)
    finally:
        connection.close()
