"""Themes with the comments that stand for them, for pages and downloads."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import F

from models_core.text.tokens import sentences
from topicsite.analysis.results import Pending, digest
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import ON_TOPIC, departed, on_topic_count
from topicsite.analysis.themes.fit import Theme, ThemeSet, comment_themes
from topicsite.corpus.models import Comment
from topicsite.queries import exports
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

THEME_COLUMNS = ["kind", "label", "comments", "share", "of_comments", "typical", "quotation"]
TYPICAL_SHOWN = 3


class ShownTheme(NamedTuple):
    theme: Theme
    share: float
    typical: list[Comment]
    quotation: str


def find_theme(scope: Scope, key: str) -> Theme | None:
    """As the pages last showed it, less the comments that have left."""
    stored, is_current = comment_themes(scope).latest()
    if stored and (theme := stored.find(key)):
        return theme.without(departed(scope, theme.comment_ids))
    if not is_current and on_topic_count(scope) != 0:
        raise Pending([comment_themes(scope)])
    return None


def without_departed(scope: Scope, found: ThemeSet) -> ThemeSet:
    """An outdated set, less the comments that have since been removed or found off-topic."""
    listed = {pk for theme in found.themes + found.raised for pk in theme.comment_ids}
    gone = departed(scope, list(listed))
    return found.without(gone)._replace(comment_count=found.comment_count - len(gone))


def still_shown(comment_ids: list[int]) -> list[Comment]:
    """In the order given, without those that have since been removed or found off-topic."""
    on_topic = Comment.objects.filter(verdict__label__in=ON_TOPIC)
    of_article = {"article_title": F("article__title"), "language": F("article__language")}
    found = on_topic.annotate(**of_article).in_bulk(comment_ids)
    return [found[pk] for pk in comment_ids if pk in found]


def with_typical_comments(themes: list[Theme], of_comments: int) -> list[ShownTheme]:
    wanted = [pk for theme in themes for pk in theme.comment_ids[:TYPICAL_SHOWN]]
    wanted += [theme.quotation[0] for theme in themes if theme.quotation]
    found = {comment.pk: comment for comment in still_shown(wanted)}
    shown = []
    for theme in themes:
        typical = [found[pk] for pk in theme.comment_ids[:TYPICAL_SHOWN] if pk in found]
        quotation = _quotation(theme, found) or (typical[0].text if typical else "")
        shown.append(ShownTheme(theme, theme.size / of_comments, typical, quotation))
    return shown


def _quotation(theme: Theme, comments: dict[int, Any]) -> str:
    """Empty if the comment has since been edited, removed or found off-topic."""
    pk, wanted = theme.quotation or (0, "")
    written = sentences(comments[pk].text, comments[pk].language) if pk in comments else []
    return next((sentence for sentence in written if digest(sentence) == wanted), "")


def theme_rows(found: ThemeSet) -> Iterator[Row]:
    for kind, themes in (("theme", found.themes), ("raised by readers", found.raised)):
        for theme, share, typical, quotation in with_typical_comments(themes, found.read_count):
            yield {
                "kind": kind,
                "label": theme.label,
                "comments": theme.size,
                "share": round(share, 4),
                "of_comments": found.read_count,
                "typical": [comment.text for comment in typical] if kind == "theme" else [],
                "quotation": quotation if kind == "theme" else "",
            }


def comment_rows(comment_ids: Iterable[int]) -> Iterator[Row]:
    for batch in batched(sorted(comment_ids)):
        on_topic = Comment.objects.filter(pk__in=batch, verdict__label__in=ON_TOPIC)
        yield from exports.comment_rows(on_topic.order_by("pk"))
