"""What readers talk about: a page of its own, a fragment for other pages, and one theme."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.themes.queries import current_themes, find_theme, without_departed
from topicsite.analysis.themes.selection import still_shown
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import paginate, requested_scope
from topicsite.dashboard.themes.selecting import (
    describe,
    query_of,
    requested_selection,
    subject_limits,
)
from topicsite.queries import themes as queries
from topicsite.queries.exports import COMMENT_COLUMNS
from topicsite.support.errors import UserError

_DEFAULT_DAYS = 30
_SECONDS_TO_RELOAD = 3


def index(request: HttpRequest) -> HttpResponse:
    subjects = subject_limits(requested_selection(request.GET))
    scope = requested_scope(request, None if subjects else _DEFAULT_DAYS)
    selection = requested_selection(request.GET, scope)
    context = {
        "scope": scope,
        "subjects": subjects,
        "description": describe(selection),
        "query": query_of(selection),
    }
    return render(request, "themes/index.html", context)


def panel(request: HttpRequest) -> HttpResponseBase:
    selection = requested_selection(request.GET)
    answer = current_themes(selection)
    if answer.is_pending and request.headers.get("HX-Trigger") == "themes-pending":
        return HttpResponse(status=204)  # Leaves the page as it is, with whatever is open in it.
    if answer.is_pending and answer.themes:
        answer = answer._replace(themes=without_departed(selection, answer.themes))
    context = {"answer": answer, "selection": selection, "query": query_of(selection)}
    if found := answer.themes:
        rows = queries.theme_rows(found)
        if file := requested_download(request, "themes", queries.THEME_COLUMNS, rows):
            return file
        context["shown"] = queries.with_typical_comments(found.themes, found.read_count)
    elif "download" in request.GET:
        raise UserError("There are no themes to download yet.")
    return render(request, "themes/found.html", context)


def theme(request: HttpRequest, key: str) -> HttpResponseBase:
    selection = requested_selection(request.GET)
    found, is_pending = find_theme(selection, key)
    context = {"theme": found, "description": describe(selection), "query": query_of(selection)}
    if is_pending:
        if "download" in request.GET:
            raise UserError("This theme is being found again. Try again in half a minute.")
        response = render(request, "themes/theme.html", context | {"is_pending": True})
        response["Refresh"] = _SECONDS_TO_RELOAD
        return response
    if found is None:
        return render(request, "themes/theme.html", context, status=404)
    rows = queries.comment_rows(found.comment_ids)
    if file := requested_download(request, "comments", COMMENT_COLUMNS, rows):
        return file
    page = paginate(request, found.comment_ids)
    comments = still_shown(list(page))
    return render(request, "themes/theme.html", context | {"page": page, "comments": comments})
