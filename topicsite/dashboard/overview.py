"""The front page."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from topicsite.corpus.models import Article
from topicsite.dashboard import alerts
from topicsite.dashboard.common.downloads import first_requested
from topicsite.dashboard.common.forms import ScopeForm, paginate
from topicsite.dashboard.digest import digest_context
from topicsite.digest import visits
from topicsite.jobs.models import Job
from topicsite.jobs.registry import VIEWS
from topicsite.queries import articles, exports, hotspots, stories, topics
from topicsite.support.snapshot import snapshot, without_snapshot

DEFAULT_DAYS = 7
OUTLETS_A_PAGE = 12
MAIN_LIST_LENGTH = 8
SIDE_LIST_LENGTH = 5


@without_snapshot  # It records the visit.
def index(request: HttpRequest) -> HttpResponseBase:
    user = request.user if request.user.is_authenticated else None
    with snapshot():
        response, seen = _overview(request), visits.seen_so_far()
    if user and "download" not in request.GET:
        visits.record_visit(user, seen)
    return response


def _overview(request: HttpRequest) -> HttpResponseBase:
    if not Article.objects.exists():
        if request.user.is_staff:
            return redirect("sources:index")
        return render(request, "overview/empty.html")

    form = ScopeForm.read(request.GET)
    scope = form.scope(DEFAULT_DAYS)
    coverage = topics.topic_coverage(scope)
    # With nothing on the rise, the most covered topics are the next best thing to know.
    trends = (coverage.rising or coverage.trends)[:SIDE_LIST_LENGTH]
    biggest = list(stories.story_summaries(stories.ranked_stories(scope)[:SIDE_LIST_LENGTH]))
    newest = articles.ranked_articles(scope, "newest")[:MAIN_LIST_LENGTH]
    hottest = hotspots.hottest_sentences(scope, MAIN_LIST_LENGTH)
    activity = articles.outlet_activity(scope)
    tables = [
        ("articles", exports.ARTICLE_COLUMNS, exports.article_rows(newest)),
        ("stories", *stories.STORY_TABLE.of(biggest)),
        ("topics", *topics.TOPIC_TABLE.of(trends)),
        ("hottest-sentences", *hotspots.HOTTEST_TABLE.of(hottest)),
        ("outlets", *articles.ACTIVITY_TABLE.of(activity)),
    ]
    if file := first_requested(request, tables):
        return file

    context = {
        "scope": scope,
        "is_default_range": not form.has_dates,
        "article_count": sum(outlet.articles for outlet in activity),
        "comment_count": sum(outlet.comments for outlet in activity),
        "activity": paginate(request, activity, OUTLETS_A_PAGE),
        "coverage": coverage,
        "trends": trends,
        "stories": biggest,
        "hottest": hottest,
        "newest": newest,
    }
    context |= digest_context(request, scope)
    if request.user.is_staff:
        context["alerts"] = alerts.alerts()
        running = Job.objects.top_level().running().exclude(queue=VIEWS)
        context["jobs"] = running[: alerts.MAX_PER_KIND]
    return render(request, "overview/index.html", context)
