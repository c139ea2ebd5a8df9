from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics import curation
from topicsite.analysis.topics.wording import leading_phrases, name_among
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.topics import charts, history, queries
from topicsite.jobs.queue import enqueue
from topicsite.queries import exports
from topicsite.support.errors import UserError

DEFAULT_DAYS, ENOUGH_ARTICLES = (30, 90, 365), 150
SHOWN_RISING = 4
ARTICLE_ORDERS = {
    "typical": ("Most typical", "-main_topic__share"),
    "newest": ("Newest", "-day"),
    "comments": ("Most comments", "-comment_count"),
}


def recent_scope(request: HttpRequest) -> Scope:
    """Without dates in the address: the latest month, or longer where articles are few."""
    for days in DEFAULT_DAYS:
        scope = requested_scope(request, days)
        if scope.articles().count() >= ENOUGH_ARTICLES:
            break
    return scope


def index(request: HttpRequest) -> HttpResponseBase:
    scope = recent_scope(request)
    coverage = queries.topic_coverage(scope)
    rising = coverage.rising[:SHOWN_RISING]
    for name, trends in (("topics", coverage.trends), ("rising-topics", rising)):
        if file := requested_download(request, name, queries.COLUMNS, coverage.rows(trends)):
            return file
    context = {
        "scope": scope,
        "coverage": coverage,
        "rising": rising,
        "page": paginate(request, coverage.trends, 40),
        "has_comments": any(trend.comments for trend in coverage.trends),
        "is_waiting": not coverage.articles and scope.articles().exists(),
    }
    return render(request, "topics/index.html", context)


def detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    topic, scope = get_object_or_404(Topic, pk=pk), requested_scope(request)
    order = parameters.choice(request.GET, "sort", ARTICLE_ORDERS, "typical")
    articles = scope.articles().filter(main_topic__topic=topic)
    articles = articles.order_by(ARTICLE_ORDERS[order][1], "-pk")
    rows = exports.article_rows(articles)
    if file := requested_download(request, "articles", exports.ARTICLE_COLUMNS, rows):
        return file

    past = history.topic_history(topic, scope)
    shown = {"share": [past.total], "share-by-outlet": past.outlets} if past else {}
    for table, series in shown.items():
        if file := requested_download(request, table, history.COLUMNS, history.rows(series)):
            return file

    forms = list(
        queries.forms_between(scope.start, scope.end).filter(topic=topic).select_related("period")
    )
    words = leading_phrases(forms) or topic.words
    name = name_among(topic, words)
    context = {
        "topic": topic,
        "name": name,
        "is_called_otherwise": name != str(topic),
        "scope": scope,
        "words": words,
        "forms": forms,
        "history": past,
        "share_chart": past and charts.share_over_time(topic, past.total, scope),
        "outlet_chart": past and charts.share_by_outlet(topic, past.outlets),
        "page": paginate(request, articles.select_related("outlet").defer("text"), 15),
        "orders": {key: label for key, (label, _) in ARTICLE_ORDERS.items()},
        "order": order,
        "themes_query": f"topic={topic.pk}&{scope.query}",
    }
    return render(request, "topics/detail.html", context)


@staff_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    curation.rename_topic(get_object_or_404(Topic, pk=pk), parameters.text(request.POST, "name"))
    return redirect(f"{reverse('topics:detail', args=[pk])}?{request.GET.urlencode()}")


@staff_required
def stop_words(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        listed = "\n".join([*curation.stop_words(), ""])
        return render(request, "topics/stop_words.html", {"typed": listed, "shown": listed})
    typed, shown = (parameters.text(request.POST, name) for name in ("words", "shown"))
    try:
        has_changed = curation.edit_stop_words(typed, shown)
    except UserError as error:
        context = {"typed": typed, "shown": shown, "error": error}
        return render(request, "topics/stop_words.html", context, status=400)
    if has_changed:
        enqueue("analyze")
        messages.success(request, "Saved. The topics will follow when the analysis has run.")
    return redirect("topics:stop_words")
