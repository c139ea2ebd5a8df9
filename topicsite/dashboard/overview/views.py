from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from topicsite.corpus.models import Article
from topicsite.dashboard.articles import queries as articles
from topicsite.dashboard.common.downloads import first_requested
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.overview import attention, queries
from topicsite.dashboard.stories import queries as stories
from topicsite.dashboard.topics import queries as topics
from topicsite.jobs.models import Job

DEFAULT_DAYS = 7
OUTLETS_A_PAGE = 12
SIDE_LIST_LENGTH = 5


def overview(request: HttpRequest) -> HttpResponseBase:
    if not Article.objects.exists():
        if request.user.is_staff:
            return redirect("sources:index")
        return render(request, "overview/empty.html")

    scope = requested_scope(request, default_days=DEFAULT_DAYS)
    coverage = topics.topic_coverage(scope)
    # With nothing on the rise, the most covered topics are the next best thing to know.
    trends = (coverage.rising or coverage.trends)[:SIDE_LIST_LENGTH]
    biggest = stories.ranked_stories(scope)[:SIDE_LIST_LENGTH]
    newest = articles.article_ids(scope, None, "newest")[: queries.HOTTEST_COUNT]
    tables = [
        ("articles", articles.COLUMNS, articles.rows(newest)),
        ("stories", stories.COLUMNS, stories.story_rows(biggest)),
        ("topics", topics.COLUMNS, coverage.rows(trends)),
        ("hottest-sentences", queries.HOTTEST_COLUMNS, queries.hottest_rows(scope)),
        ("outlets", queries.ACTIVITY_COLUMNS, queries.activity_rows(scope)),
    ]
    if file := first_requested(request, tables):
        return file

    activity = queries.outlet_activity(scope)
    hottest = queries.hottest_sentences(scope)
    context = {
        "scope": scope,
        "is_default_range": "from" not in request.GET and "to" not in request.GET,
        "article_count": sum(outlet.articles for outlet in activity),
        "comment_count": sum(outlet.comments for outlet in activity),
        "activity": paginate(request, activity, OUTLETS_A_PAGE),
        "coverage": coverage,
        "trends": trends,
        "stories": stories.listed(biggest),
        "hottest": hottest,
        "newest": [] if hottest else articles.listed(list(newest)),
    }
    if request.user.is_staff:
        context["concerns"] = attention.concerns()
        context["jobs"] = Job.objects.top_level().running()[: attention.MOST_OF_A_KIND]
    return render(request, "overview/index.html", context)
