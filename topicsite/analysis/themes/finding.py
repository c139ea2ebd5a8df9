"""Runs the default model over a set of comments."""

from collections import defaultdict
from collections.abc import Iterator
from math import isqrt

from models_core.themes.auto.model import AutoThemes
from models_core.themes.describing.keyness import raised_by_readers
from models_core.themes.describing.labels import theme_labels
from topicsite.analysis.themes.comments import LoadedComments, choose_comments, load_comments
from topicsite.analysis.themes.selection import CommentSelection, digest
from topicsite.analysis.themes.store import Theme, ThemeSet, stored_members
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched
from topicsite.support.snapshot import snapshot

MOST_COMMENTS = 50_000
_SMALLEST_THEME = 3
_MOST_THEMES = 16
_MOST_CLUSTERED = 8000  # ample for so few themes


@snapshot()
def find_themes(selection: CommentSelection) -> ThemeSet:
    comment_count, state = selection.state()
    comments = load_comments(*choose_comments(selection, MOST_COMMENTS))
    raised = [
        Theme(_key("raised", phrase.lower()), phrase, [comments.ids[row] for row in rows])
        for phrase, rows in raised_by_readers(comments.texts, _articles(comments))
    ]
    themes = _keeping_keys(_themes(comments), stored_members(selection))
    by_meaning = comments.texts.vectors is not None
    return ThemeSet(state, comment_count, len(comments.ids), by_meaning, themes, raised)


def _themes(comments: LoadedComments) -> list[Theme]:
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
    return sorted(themes, key=lambda theme: -theme.size)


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
