"""The list of stories, and one story's page."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from topicsite.analysis.features import TERMS
from topicsite.analysis.models.stories import Story
from topicsite.dashboard.common.downloads import first_requested, requested_download
from topicsite.dashboard.common.forms import OptionField, ScopeForm, paginate
from topicsite.queries import stories
from topicsite.queries.hotspots import HOTTEST_TABLE

DEFAULT_DAYS = 30
HEADLINES_A_PAGE = 60
ORDERS = {"outlets": "Most outlets", "comments": "Most comments", "newest": "Newest"}


class StoryListForm(ScopeForm):
    sort = OptionField(ORDERS, "outlets")


def index(request: HttpRequest) -> HttpResponseBase:
    form = StoryListForm.read(request.GET)
    scope = form.scope(DEFAULT_DAYS)
    ranked = stories.ranked_stories(scope, form.cleaned_data["sort"])
    table = stories.STORY_TABLE.of(stories.story_summaries(ranked))
    if file := requested_download(request, "stories", *table):
        return file
    page = paginate(request, list(ranked))
    context = {
        "form": form,
        "scope": scope,
        "page": page,
        "stories": list(stories.story_summaries(page)),
        "is_waiting": not page and TERMS.due(scope.articles()).exists(),
    }
    return render(request, "stories/index.html", context)


def detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = stories.StoryDetail(get_object_or_404(Story, pk=pk))
    tables = [
        ("headlines", *stories.HEADLINE_TABLE.of(found.headlines)),
        ("distinctive-words", *stories.WORD_TABLE.of(found.by_outlet)),
        ("reactions", *HOTTEST_TABLE.of(found.hottest())),
    ]
    if file := first_requested(request, tables):
        return file
    context = {
        "story": found.story,
        "detail": found,
        "page": paginate(request, found.headlines, HEADLINES_A_PAGE),
        "themes_query": f"story={pk}",
    }
    return render(request, "stories/detail.html", context)
