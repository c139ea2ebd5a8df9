"""The themes of a scope's comments, by the default model."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, isqrt
from typing import NamedTuple

from topicsite.analysis.results import digest, stored_result
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import (
    LoadedComments,
    choose_comments,
    comments_by_language,
    comments_version,
    load_comments,
    on_topic_count,
)
from topicsite.corpus.models import Article, Comment
from topicsite.support.bulk import batched

DEFAULT_DAYS = 30  # of the Themes page
MOST_COMMENTS = 50_000
_MOST_PREPARED = 500  # articles, after one analysis
_QUICK_TO_FIT = 2000  # comments
_SMALLEST_THEME = 3
_MOST_THEMES = 16
_MOST_RAISED = 8
_MOST_CLUSTERED = 8000  # ample for so few themes


class Theme(NamedTuple):
    key: str
    label: str
    comment_ids: list[int]  # the most typical first

    @property
    def size(self) -> int:
        return len(self.comment_ids)


class ThemeSet(NamedTuple):
    comment_count: int  # on-topic comments in the scope
    read_count: int  # of those, the ones that the themes were found in
    by_meaning: bool
    themes: list[Theme]
    raised: list[Theme]  # what readers bring up and their articles do not

    @property
    def unplaced_count(self) -> int:
        return self.read_count - sum(theme.size for theme in self.themes)

    def find(self, key: str) -> Theme | None:
        return next((theme for theme in self.themes + self.raised if theme.key == key), None)


def _members(found: ThemeSet) -> dict[str, list[int]]:
    return {theme.key: theme.comment_ids for theme in found.themes}


@stored_result("Finding the themes", comments_version, memory=_members)
def comment_themes(scope: Scope) -> ThemeSet:
    from models_core.themes.describing.keyness import raised_by_readers

    sizes = comments_by_language(scope)
    total = sum(sizes.values())
    themes: list[Theme] = []
    raised: list[Theme] = []
    read_count, by_meaning = 0, bool(sizes)
    # Each language by itself: together they would give little more than one theme for each.
    for language, size in sizes.items():
        chosen = choose_comments(scope, language, ceil(MOST_COMMENTS * size / total))
        comments = load_comments(chosen, language)
        themes += _themes(comments)
        count = ceil(_MOST_RAISED * size / total)
        for phrase, rows in raised_by_readers(comments.texts, _articles(comments), count):
            ids = [comments.ids[row] for row in rows]
            key = _key("raised", phrase.lower(), *([language] if len(sizes) > 1 else []))
            raised.append(Theme(key, phrase, ids))
        read_count += len(comments.ids)
        by_meaning &= comments.texts.vectors is not None
    themes.sort(key=lambda theme: -theme.size)
    raised.sort(key=lambda theme: -theme.size)
    themes = _keeping_keys(themes, comment_themes(scope).recall() or {})
    return ThemeSet(total, read_count, by_meaning, themes, raised)


def usual_scopes() -> Iterator[Scope]:
    """Of the Themes page, and of the stories and topics whose articles last got comments."""
    newest = Comment.objects.order_by("-pk").values_list("article", flat=True)[:MOST_COMMENTS]
    articles = Article.objects.filter(pk__in=list(dict.fromkeys(newest))[:_MOST_PREPARED])
    scopes = [Scope().latest(DEFAULT_DAYS)]
    for name, path in ("story", "in_story__story"), ("topic", "main_topic__topic"):
        ids = set(articles.values_list(path, flat=True)) - {None}
        scopes += [Scope(**{name: pk}) for pk in sorted(ids, reverse=True)]
    return filter(_is_worth_preparing, scopes)


def _is_worth_preparing(scope: Scope) -> bool:
    """A large set is fitted again when it has changed by a tenth, or when someone looks at it."""
    count = on_topic_count(scope)
    if count <= _QUICK_TO_FIT:
        return count > 0
    stored, _ = comment_themes(scope).latest()
    return stored is None or abs(count - stored.comment_count) >= count / 10


def _themes(comments: LoadedComments) -> list[Theme]:
    from models_core.themes.auto.model import AutoThemes
    from models_core.themes.describing.labels import theme_labels

    # As many as an editor will read, and for a big set more than its few broadest subjects.
    root = isqrt(len(comments.ids))
    k_range = min(root // 3, _MOST_THEMES - 4), min(root, _MOST_THEMES)
    model = AutoThemes(k_range=k_range, most_clustered=_MOST_CLUSTERED).fit(comments.texts)
    labels = theme_labels(model, comments.texts)
    themes = []
    for parts, rows in zip(labels, model.typical_texts(len(comments.ids)), strict=True):
        if parts and len(rows) >= _SMALLEST_THEME:
            ids = [comments.ids[row] for row in rows]
            themes.append(Theme(_key(sorted(ids)), " · ".join(parts), ids))
    return themes


def _keeping_keys(themes: list[Theme], earlier: dict[str, list[int]]) -> list[Theme]:
    """A theme that has mostly the same comments as before keeps its key, and so its address."""
    kept = []
    for theme in themes:
        members = set(theme.comment_ids)
        for key, old in earlier.items():
            if 2 * len(members.intersection(old)) > max(theme.size, len(old)):
                theme = theme._replace(key=key)
        kept.append(theme)
    return kept


def _articles(comments: LoadedComments) -> Iterator[tuple[str, list[int]]]:
    rows_of = defaultdict(list)
    for row, article_id in enumerate(comments.article_ids):
        rows_of[article_id].append(row)
    for batch in batched(rows_of, 100):
        articles = Article.objects.filter(pk__in=batch).values_list("pk", "title", "text")
        for pk, title, text in articles:
            yield f"{title}\n{text}", rows_of[pk]


def _key(*values: object) -> str:
    return digest(*values)[:8]
