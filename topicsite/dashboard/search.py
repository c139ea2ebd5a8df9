"""The search page, and the snippet that shows why a text was found."""

import re
from typing import Any, ClassVar, NamedTuple

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.models.linking import Label
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import BY_LETTER, MOST_RANKED, Matches, Query, search
from topicsite.dashboard.common import forms
from topicsite.dashboard.common.downloads import first_requested
from topicsite.queries import exports
from topicsite.queries.topics import topics_in_use

_SNIPPET_LENGTH = 280
_LEAD_IN = 80
_LONGEST_WORD = 40
_CUT_WORD = re.compile(rf" \S{{0,{_LONGEST_WORD}}}$")
# A letter of a script in which words have edges.
_LETTER = rf"[^\W{BY_LETTER}]"
_ENDING = re.compile(r"(?<=\w{4})(?:ies|ing|ed|es|[esy])$", re.IGNORECASE)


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
    query = Query.parse(typed)
    return {
        "page": page,
        "is_ranked": matches.total is not None,
        "results": [(found[pk], snippet(found[pk].text, query)) for pk in page.object_list],
    }


class Piece(NamedTuple):
    text: str
    is_match: bool


def snippet(text: str, query: Query) -> list[Piece]:
    """The words around the first match, in pieces that the template escapes and marks."""
    text = " ".join(text.split())
    pattern = re.compile(f"({'|'.join(map(_any_form, query.wanted))})", re.IGNORECASE)
    first = pattern.search(text)
    start = max(0, first.start() - _LEAD_IN) if first else 0
    # Back to the start of a word, unless the script has no spaces.
    if start - (space := text.rfind(" ", 0, start)) < _LONGEST_WORD:
        start = space + 1
    shown = text[start : start + _SNIPPET_LENGTH]
    if start + _SNIPPET_LENGTH < len(text):
        shown = _CUT_WORD.sub("", shown) + " …"
    pieces = pattern.split("… " + shown if start else shown)
    return [Piece(piece, bool(at % 2)) for at, piece in enumerate(pieces) if piece]


def _any_form(phrase: str) -> str:
    """Roughly what the database's stemmer matches. It only decides what is marked."""
    if re.search(f"[{BY_LETTER}]", phrase):
        return phrase.replace(" ", r"\W*")
    stems = (re.escape(_ENDING.sub("", word)) for word in phrase.split())
    forms = r"\W+".join(rf"{stem}(?:ies|ied|ing|e[ds]?|[dsy])?" for stem in stems)
    return rf"(?<!{_LETTER}){forms}(?!{_LETTER})"
