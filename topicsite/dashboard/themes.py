"""What readers talk about: a page of its own, a fragment for other pages, and one theme."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from models_core.text.language import language_name
from topicsite.analysis.models.stories import Story
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import on_topic_count
from topicsite.analysis.themes.fit import DEFAULT_DAYS, comment_themes
from topicsite.corpus.models import Article, Outlet
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import FullScopeForm, paginate
from topicsite.dashboard.pending import value_to_show
from topicsite.dashboard.templatetags.formatting import day
from topicsite.queries import themes
from topicsite.queries.exports import COMMENT_COLUMNS
from topicsite.support.errors import UserError

_MOST_OUTLETS_NAMED = 3


def index(request: HttpRequest) -> HttpResponse:
    form = FullScopeForm.read(request.GET)
    scope = form.scope(None if form.scope().subjects else DEFAULT_DAYS)
    context = {"scope": scope, "description": describe(scope), "query": scope.query}
    return render(request, "themes/index.html", context)


def panel(request: HttpRequest) -> HttpResponseBase:
    scope = FullScopeForm.read(request.GET).scope()
    if on_topic_count(scope) == 0:
        if "download" in request.GET:
            raise UserError("There are no themes to download yet.")
        return render(request, "themes/found.html")
    found, is_outdated = value_to_show(request, comment_themes(scope))
    if is_outdated:
        found = themes.without_departed(scope, found)
    rows = themes.theme_rows(found)
    if file := requested_download(request, "themes", themes.THEME_COLUMNS, rows):
        return file
    context = {"found": found, "is_outdated": is_outdated, "scope": scope, "query": scope.query}
    context["shown"] = themes.with_typical_comments(found.themes, found.read_count)
    return render(request, "themes/found.html", context)


def theme(request: HttpRequest, key: str) -> HttpResponseBase:
    scope = FullScopeForm.read(request.GET).scope()
    found = themes.find_theme(scope, key)
    context = {"theme": found, "description": describe(scope), "query": scope.query}
    if found is None:
        return render(request, "themes/theme.html", context, status=404)
    rows = themes.comment_rows(found.comment_ids)
    if file := requested_download(request, "comments", COMMENT_COLUMNS, rows):
        return file
    page = paginate(request, found.comment_ids)
    comments = themes.still_shown(list(page))
    return render(request, "themes/theme.html", context | {"page": page, "comments": comments})


def describe(scope: Scope) -> str:
    """Such as "Comments on the topic “Ferries” at ledger.example from 1 Mar 2026"."""
    parts = ["Comments"]
    for lead, rows, pk in (
        ("on", Article.objects.defer("text"), scope.article),
        ("on the story", Story.objects.all(), scope.story),
        ("on the topic", Topic.objects.all(), scope.topic),
    ):
        if pk is not None:
            parts.append(f"{lead} “{rows.filter(pk=pk).first() or 'deleted'}”")
    if len(scope.outlets) > _MOST_OUTLETS_NAMED:
        parts.append(f"at {len(scope.outlets)} outlets")
    elif scope.outlets:
        names = Outlet.objects.filter(pk__in=scope.outlets).values_list("name", flat=True)
        parts.append(f"at {', '.join(names) or 'a deleted outlet'}")
    elif len(parts) == 1:
        parts.append("at all outlets")
    if scope.words:
        parts.append(f"under articles with “{scope.words}”")
    if scope.language:
        parts.append(f"in {language_name(scope.language)}")
    if scope.start:
        parts.append(f"from {day(scope.start)}")
    if scope.end:
        parts.append(f"{'to' if scope.start else 'until'} {day(scope.end)}")
    return " ".join(parts)
