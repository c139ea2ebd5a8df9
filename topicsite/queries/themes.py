"""Themes with the comments that stand for them, for pages and downloads."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import F

from topicsite.analysis.results import Pending
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import ON_TOPIC, on_topic_count, on_topic_verdicts
from topicsite.analysis.themes.fit import Theme, ThemeSet, comment_themes
from topicsite.corpus.models import Comment
from topicsite.queries import exports
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

THEME_COLUMNS = ["kind", "label", "comments", "share", "of_comments", "typical"]
TYPICAL_SHOWN = 3


class ShownTheme(NamedTuple):
    theme: Theme
    share: float
    typical: list[Comment]


def find_theme(scope: Scope, key: str) -> Theme | None:
    """As the pages last showed it, less the comments that have left."""
    stored, is_current = comment_themes(scope).latest()
    if stored and (theme := stored.find(key)):
        return _narrowed(scope, theme)
    if not is_current and on_topic_count(scope):
        raise Pending([comment_themes(scope)])
    return None


def without_departed(scope: Scope, found: ThemeSet) -> ThemeSet:
    """An outdated set, less the comments that have since been removed or found off-topic."""

    def narrowed(themes: list[Theme]) -> list[Theme]:
        kept = (_narrowed(scope, theme) for theme in themes)
        return sorted((theme for theme in kept if theme.size), key=lambda theme: -theme.size)

    themes = narrowed(found.themes)
    departed = sum(theme.size for theme in found.themes) - sum(theme.size for theme in themes)
    return found._replace(
        comment_count=found.comment_count - departed,
        read_count=found.read_count - departed,
        themes=themes,
        raised=narrowed(found.raised),
    )


def _narrowed(scope: Scope, theme: Theme) -> Theme:
    members = on_topic_verdicts(scope).values_list("pk", flat=True)
    kept = {pk for batch in batched(theme.comment_ids) for pk in members.filter(pk__in=batch)}
    return theme._replace(comment_ids=[pk for pk in theme.comment_ids if pk in kept])


def still_shown(comment_ids: list[int]) -> list[Comment]:
    """In the order given, without those that have since been removed or found off-topic."""
    on_topic = Comment.objects.filter(verdict__label__in=ON_TOPIC)
    of_article = {"article_title": F("article__title"), "language": F("article__language")}
    found = on_topic.annotate(**of_article).in_bulk(comment_ids)
    return [found[pk] for pk in comment_ids if pk in found]


def with_typical_comments(themes: list[Theme], of_comments: int) -> list[ShownTheme]:
    wanted = [pk for theme in themes for pk in theme.comment_ids[:TYPICAL_SHOWN]]
    found = {comment.pk: comment for comment in still_shown(wanted)}
    return [
        ShownTheme(
            theme,
            theme.size / of_comments,
            [found[pk] for pk in theme.comment_ids[:TYPICAL_SHOWN] if pk in found],
        )
        for theme in themes
    ]


def theme_rows(found: ThemeSet) -> Iterator[Row]:
    for kind, themes in (("theme", found.themes), ("raised by readers", found.raised)):
        for theme, share, typical in with_typical_comments(themes, found.read_count):
            yield {
                "kind": kind,
                "label": theme.label,
                "comments": theme.size,
                "share": round(share, 4),
                "of_comments": found.read_count,
                "typical": [comment.text for comment in typical] if kind == "theme" else [],
            }


def comment_rows(comment_ids: Iterable[int]) -> Iterator[Row]:
    for batch in batched(sorted(comment_ids)):
        on_topic = Comment.objects.filter(pk__in=batch, verdict__label__in=ON_TOPIC)
        yield from exports.comment_rows(on_topic.order_by("pk"))
