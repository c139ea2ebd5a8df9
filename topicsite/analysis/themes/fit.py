"""The themes of a scope's comments, and what their readers raise."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from django.utils import timezone

from models_core.themes.texts import Texts, without_repeats
from topicsite.analysis.models.results import StoredResult
from topicsite.analysis.results import digest, stored_result
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import (
    LoadedComments,
    choose_comments,
    comments_by_language,
    comments_version,
    departed,
    load_comments,
    on_topic_count,
)
from topicsite.corpus.models import Article, Comment
from topicsite.support.bulk import batched

DEFAULT_DAYS = 30  # of the Themes page
MOST_COMMENTS = 10_000
_MOST_OF_ONE_THREAD = 20_000  # where a theme is also a filter, which should miss none
_MOST_PREPARED = 500  # articles, after one analysis
_QUICK_TO_FIT = 2000  # comments
_MOST_RAISED = 8
_SMALL_CHANGE = 0.05  # of the comments


class Theme(NamedTuple):
    key: str
    label: str
    comment_ids: list[int]  # the most typical first
    quotation: tuple[int, str] | None = None  # a comment's id, and the digest of a sentence of it

    @property
    def size(self) -> int:
        return len(self.comment_ids)

    def without(self, departed: set[int]) -> "Theme":
        return self._replace(comment_ids=[pk for pk in self.comment_ids if pk not in departed])


class ThemeSet(NamedTuple):
    comment_count: int  # on-topic comments in the scope
    read_count: int  # of those, the ones that the themes were found in
    by_meaning: bool
    themes: list[Theme]
    raised: list[Theme]  # what readers bring up and their articles do not
    fitted_count: int  # what `comment_count` was when `themes` were found

    @property
    def unplaced_count(self) -> int:
        return self.read_count - sum(theme.size for theme in self.themes)

    def find(self, key: str) -> Theme | None:
        return next((theme for theme in self.themes + self.raised if theme.key == key), None)

    def without(self, departed: set[int]) -> "ThemeSet":
        """Less these comments, which were read but no longer count as on-topic."""

        def narrowed(themes: list[Theme]) -> list[Theme]:
            kept = [theme.without(departed) for theme in themes]
            return sorted(filter(lambda theme: theme.size, kept), key=lambda theme: -theme.size)

        return self._replace(
            read_count=self.read_count - len(departed),
            themes=narrowed(self.themes),
            raised=narrowed(self.raised),
        )


def _members(found: ThemeSet) -> dict[str, list[int]]:
    return {theme.key: theme.comment_ids for theme in found.themes}


@stored_result("Finding the themes", comments_version, memory=_members, version=2)
def comment_themes(scope: Scope) -> ThemeSet:
    from models_core.themes.describing.keyness import raised_by_readers

    sizes = comments_by_language(scope)
    total = sum(sizes.values())
    themes: list[Theme] = []
    raised: list[Theme] = []
    most = _MOST_OF_ONE_THREAD if scope.article else MOST_COMMENTS
    read: list[int] = []
    by_meaning = bool(sizes)
    # Each language by itself: together they would give little more than one theme for each.
    for language, size in sizes.items():
        # Dismissed comments are taken out afterwards, so that a correction redraws no theme.
        limit = ceil(most * size / total)
        comments = _own_words(
            load_comments(choose_comments(scope, language, limit, with_dismissed=True), language)
        )
        themes += _themes(comments)
        count = ceil(_MOST_RAISED * size / total)
        for phrase, rows in raised_by_readers(comments.texts, _articles(comments), count):
            ids = [comments.ids[row] for row in rows]
            key = _key("raised", phrase.lower(), *([language] if len(sizes) > 1 else []))
            raised.append(Theme(key, phrase, ids))
        read += comments.ids
        by_meaning &= comments.texts.vectors is not None
    themes = _keeping_keys(themes, comment_themes(scope).recall() or {})
    found = ThemeSet(total, len(read), by_meaning, themes, raised, total)
    return _steadied(found.without(departed(scope, read)), scope)


def _steadied(found: ThemeSet, scope: Scope) -> ThemeSet:
    """The themes on show stay, if a few comments have tipped a close call and one would be lost."""
    shown, _ = comment_themes(scope).latest()
    if not shown or {each.key for each in shown.themes} <= {each.key for each in found.themes}:
        return found
    gone = departed(scope, [pk for theme in shown.themes for pk in theme.comment_ids])
    change = max(len(gone) / shown.read_count, abs(found.fitted_count / shown.fitted_count - 1))
    if change > _SMALL_CHANGE or shown.by_meaning != found.by_meaning:
        return found
    return found._replace(themes=shown.without(gone).themes, fitted_count=shown.fitted_count)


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
    if count is None:  # Too large to count, so once a day.
        since = timezone.now() - timedelta(days=1)
        return not StoredResult.objects.filter(
            pk=comment_themes(scope).key, made__gt=since
        ).exists()
    if count <= _QUICK_TO_FIT:
        return count > 0
    stored, _ = comment_themes(scope).latest()
    return stored is None or abs(count - stored.comment_count) >= count / 10


def _own_words(comments: LoadedComments) -> LoadedComments:
    texts = comments.texts
    own = list(without_repeats(texts.texts, texts.language))
    return comments._replace(texts=Texts(own, language=texts.language, vectors=texts.vectors))


def _themes(comments: LoadedComments) -> Iterator[Theme]:
    from models_core.themes.anchored import find_themes

    for label, rows, quoted, sentence in find_themes(comments.texts):
        ids = [comments.ids[row] for row in rows]
        quotation = comments.ids[quoted], digest(sentence)
        yield Theme(_key(sorted(ids)), " · ".join(label), ids, quotation)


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
