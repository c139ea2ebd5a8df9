"""The search page, and the snippet that shows why a text was found."""

import re
import unicodedata
from typing import Any, ClassVar

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.models.linking import Label
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import MOST_RANKED, Matches, Query, search
from topicsite.corpus.search.query import Piece
from topicsite.dashboard.common import forms
from topicsite.dashboard.common.downloads import first_requested
from topicsite.queries import exports
from topicsite.queries.topics import topics_in_use

_SNIPPET_LENGTH = 280
_LEAD_IN = 80
_LONGEST_WORD = 40
_CUT_WORD = re.compile(rf" \S{{0,{_LONGEST_WORD}}}$")


class SearchForm(forms.ScopeForm):
    parameters: ClassVar[dict[str, str]] = forms.ScopeForm.parameters | {"kind": "in"}
    q = forms.TextField()
    topic = forms.NumberField()
    label = forms.OptionField({"": "Anything", **dict(Label.choices)})
    kind = forms.OptionField(["articles", "comments"])


def index(request: HttpRequest) -> HttpResponseBase:
    form = SearchForm.read(request.GET)
    scope, typed, label = form.scope(), form.cleaned_data["q"], form.cleaned_data["label"]
    articles, comments = search(scope.articles(), typed), search(scope.comments(label), typed)
    tables = [
        ("articles", exports.ARTICLE_COLUMNS, exports.article_rows(articles.records)),
        ("comments", exports.COMMENT_COLUMNS, exports.comment_rows(comments.records)),
    ]
    if file := first_requested(request, tables):
        return file

    comments_first = label or (articles.total == 0 and comments.total != 0)
    kind = form.cleaned_data["kind"] or ("comments" if comments_first else "articles")
    context = {
        "form": form,
        "typed": typed,
        "kind": kind,
        "scope": scope,
        "topics": topics_in_use(),
        "totals": {"articles": _total(articles), "comments": _total(comments)},
    }
    context |= _results(request, articles if kind == "articles" else comments, typed)
    return render(request, "search/index.html", context)


def _total(matches: Matches[Any]) -> str:
    return f"{MOST_RANKED:,}+" if matches.total is None else f"{matches.total:,}"


def _results(request: HttpRequest, matches: Matches[Any], typed: str) -> dict[str, Any]:
    ids = list(matches.records.values_list("pk", flat=True)[:MOST_RANKED])
    page = forms.paginate(request, ids, 20)
    found: dict[int, Any]
    if matches.records.model is Article:
        found = Article.objects.select_related("outlet").in_bulk(page.object_list)
    else:
        with_context = Comment.objects.select_related("verdict", "article__outlet")
        found = with_context.defer("article__text").in_bulk(page.object_list)
    return {
        "page": page,
        "is_ranked": matches.total is not None,
        "results": [
            (found[pk], snippet(found[pk].text, Query.parse(typed))) for pk in page.object_list
        ],
    }


def snippet(text: str, query: Query) -> list[Piece]:
    """The words around the first match."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    start = max(0, query.first_place(text) - _LEAD_IN)
    # Back to the start of a word, unless the script has no spaces.
    if start - (space := text.rfind(" ", 0, start)) < _LONGEST_WORD:
        start = space + 1
    shown = text[start : start + _SNIPPET_LENGTH]
    if start + _SNIPPET_LENGTH < len(text):
        shown = _CUT_WORD.sub("", shown) + " …"
    return query.pieces("… " + shown if start else shown)
