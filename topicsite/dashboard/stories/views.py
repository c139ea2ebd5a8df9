from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from topicsite.analysis.models.stories import Story
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import first_requested, requested_download
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.stories import accounts, queries

DEFAULT_DAYS = 30
HEADLINES_A_PAGE = 60


def index(request: HttpRequest) -> HttpResponseBase:
    scope = requested_scope(request, DEFAULT_DAYS)
    order = parameters.choice(request.GET, "sort", queries.ORDERS, "outlets")
    ranked = queries.ranked_stories(scope, order)
    if file := requested_download(request, "stories", queries.COLUMNS, queries.story_rows(ranked)):
        return file
    page = paginate(request, list(ranked))
    unread = scope.articles().filter(vector=None).exclude(text="")
    context = {
        "scope": scope,
        "page": page,
        "stories": queries.listed(page),
        "order": order,
        "orders": {key: label for key, (label, _) in queries.ORDERS.items()},
        "is_waiting": not page and unread.exists(),
    }
    return render(request, "stories/index.html", context)


def detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    coverage = accounts.Coverage(get_object_or_404(Story, pk=pk))
    tables = (
        ("headlines", accounts.HEADLINE_COLUMNS, coverage.headline_rows()),
        ("distinctive-words", accounts.WORD_COLUMNS, coverage.word_rows()),
        ("reactions", accounts.REACTION_COLUMNS, coverage.reaction_rows()),
    )
    if file := first_requested(request, tables):
        return file
    context = {
        "story": coverage.story,
        "coverage": coverage,
        "page": paginate(request, coverage.headlines, HEADLINES_A_PAGE),
        "themes_query": f"story={pk}",
    }
    return render(request, "stories/detail.html", context)
