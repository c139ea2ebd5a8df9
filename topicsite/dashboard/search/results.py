"""The list of what a search found, and the snippets that show why."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet, Sum
from django.http import HttpRequest

from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import MOST_RANKED, Query, latest_matches, matching, ranked
from topicsite.corpus.search.query import Piece
from topicsite.dashboard.common.forms import paginate
from topicsite.queries import exports

A_PAGE = 20
_SNIPPET_LENGTH = 280
_LEAD_IN = 80
_LONGEST_WORD = 40
_CUT_WORD = re.compile(rf" \S{{0,{_LONGEST_WORD}}}$")


@dataclass
class Listing:
    """The rows that one count of `queries.attention` stands for. Without a query, its whole."""

    measure: str
    query: str
    scope: Scope
    label: str = ""
    is_dated: bool = False

    @property
    def kind(self) -> str:
        return "articles" if self.measure == "articles" else "comments"

    @property
    def words(self) -> str:
        """What the rows themselves match."""
        return "" if self.measure == "comments_under" else self.query

    @cached_property
    def _articles(self) -> QuerySet[Article]:
        articles = matching(self.scope.articles(), "" if self.words else self.query, scan=True)
        return articles.exclude(published=None) if self.is_dated else articles

    @cached_property
    def _candidates(self) -> QuerySet[Any]:
        if self.kind == "articles":
            return self._articles
        comments = Comment.objects.filter(**{"verdict__label": self.label} if self.label else {})
        is_limited = self._articles.query.has_filters()
        return comments.filter(article__in=self._articles.values("pk")) if is_limited else comments

    @cached_property
    def _records(self) -> QuerySet[Any]:
        return matching(self._candidates, self.words, scan=self.kind == "articles")

    @cached_property
    def _latest(self) -> list[int]:
        return latest_matches(self._candidates, self.words, MOST_RANKED + 1)

    @cached_property
    def total(self) -> int | None:
        """None if there are too many to count while the user waits."""
        if self.kind == "articles":
            return self._records.count()
        if self.words:
            return len(self._latest) if len(self._latest) <= MOST_RANKED else None
        return self._articles.aggregate(sum=Sum("comment_count", default=0))["sum"]

    @property
    def is_ranked(self) -> bool:
        return bool(self.words) and self.total is not None and self.total <= MOST_RANKED

    def table(self) -> tuple[str, Any, Any]:
        """For a download, which holds every row."""
        records = self._records.order_by("-pk")
        if self.kind == "articles":
            return "articles", exports.ARTICLE_COLUMNS, exports.article_rows(records)
        return "comments", exports.COMMENT_COLUMNS, exports.comment_rows(records)

    def page(self, request: HttpRequest, before: int | None) -> dict[str, Any]:
        """Rows that cannot be counted are paged by the key that they come `before`."""
        if self.total is None:
            ids = self._latest
            if before:
                ids = latest_matches(self._candidates, self.words, A_PAGE + 1, before)
            return {"results": self._rows(ids[:A_PAGE]), "before": ids[A_PAGE:] and ids[A_PAGE - 1]}
        keys: Any
        if self.is_ranked:
            keys = ranked(self._candidates.model, self._latest, self.words)
        else:
            order = ["-day"] if self.kind == "articles" else ["-article_id", "-source_id"]
            keys = self._records.order_by(*order, "-pk").values_list("pk", flat=True)
        page = paginate(request, keys, A_PAGE, self.total)
        return {"results": self._rows(list(page)), "page": page}

    def _rows(self, ids: list[int]) -> list[tuple[Any, list[Piece]]]:
        found: dict[int, Any]
        if self.kind == "articles":
            found = Article.objects.select_related("outlet").in_bulk(ids)
        else:
            with_context = Comment.objects.select_related("verdict", "article__outlet")
            found = with_context.defer("article__text").in_bulk(ids)
        query = Query.parse(self.query) if self.query else None
        return [(found[pk], snippet(found[pk].text, query)) for pk in ids]


def snippet(text: str, query: Query | None) -> list[Piece]:
    """The words around the first match."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    start = max(0, query.first_place(text) - _LEAD_IN) if query else 0
    # Back to the start of a word, unless the script has no spaces.
    if start - (space := text.rfind(" ", 0, start)) < _LONGEST_WORD:
        start = space + 1
    shown = text[start : start + _SNIPPET_LENGTH]
    if start + _SNIPPET_LENGTH < len(text):
        shown = _CUT_WORD.sub("", shown) + " …"
    return query.pieces("… " + shown if start else shown) if query else [Piece(shown, False)]
