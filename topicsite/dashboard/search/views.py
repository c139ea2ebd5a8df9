from dataclasses import replace
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.models.linking import Label
from topicsite.analysis.models.topics import Topic
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import MOST_RANKED, Matches, Query, search
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import first_requested
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.search.snippets import snippet
from topicsite.queries import exports


def index(request: HttpRequest) -> HttpResponseBase:
    typed = parameters.text(request.GET, "q")
    scope = replace(requested_scope(request), topic=parameters.number(request.GET, "topic"))
    label = parameters.choice(request.GET, "label", Label.values)
    articles = search(scope.articles(), typed)
    labelled = scope.comments().filter(verdict__label=label) if label else scope.comments()
    comments = search(labelled, typed)
    tables = [
        ("articles", exports.ARTICLE_COLUMNS, exports.article_rows(articles.records)),
        ("comments", exports.COMMENT_COLUMNS, exports.comment_rows(comments.records)),
    ]
    if file := first_requested(request, tables):
        return file

    comments_first = label or (articles.total == 0 and comments.total != 0)
    kind = parameters.choice(request.GET, "in", ["articles", "comments"]) or (
        "comments" if comments_first else "articles"
    )
    context = {
        "typed": typed,
        "kind": kind,
        "label": label,
        "scope": scope,
        "topics": sorted(Topic.objects.filter(members__isnull=False).distinct(), key=str),
        "labels": Label.choices,
        "totals": {"articles": _total(articles), "comments": _total(comments)},
    }
    context |= _results(request, articles if kind == "articles" else comments, typed)
    return render(request, "search/index.html", context)


def _total(matches: Matches[Any]) -> str:
    return f"{MOST_RANKED:,}+" if matches.total is None else f"{matches.total:,}"


def _results(request: HttpRequest, matches: Matches[Any], typed: str) -> dict[str, Any]:
    page = paginate(request, list(matches.records.values_list("pk", flat=True)[:MOST_RANKED]), 20)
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
