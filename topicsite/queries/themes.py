"""Themes with the comments that stand for them, for pages and downloads."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from topicsite.analysis.themes.selection import ON_TOPIC, still_shown
from topicsite.analysis.themes.store import Theme, ThemeSet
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
