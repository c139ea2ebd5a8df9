"""The list of topics, one topic's page, and what staff can change there."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics import labels
from topicsite.analysis.topics.labels import leading_phrases, name_among
from topicsite.dashboard.common.downloads import first_requested, requested_download
from topicsite.dashboard.common.forms import (
    OptionField,
    QueryForm,
    ScopeForm,
    TextField,
    paginate,
)
from topicsite.dashboard.topics import charts
from topicsite.jobs.queue import enqueue
from topicsite.queries import exports, topics
from topicsite.queries.articles import ranked_articles
from topicsite.support.errors import UserError

SHOWN_RISING = 4
ORDERS = {"typical": "Most typical", "newest": "Newest", "comments": "Most comments"}


class TopicPageForm(ScopeForm):
    sort = OptionField(ORDERS, "typical")


class CurationForm(QueryForm):
    name = TextField()
    words = TextField()
    shown = TextField()


def recent_scope(request: HttpRequest) -> Scope:
    """Without dates in the address: the latest month, or longer where articles are few."""
    form = ScopeForm.read(request.GET)
    return form.scope() if form.has_dates else form.scope().recent()


def index(request: HttpRequest) -> HttpResponseBase:
    scope = recent_scope(request)
    coverage = topics.topic_coverage(scope)
    rising = coverage.rising[:SHOWN_RISING]
    for name, trends in (("topics", coverage.trends), ("rising-topics", rising)):
        if file := requested_download(request, name, *topics.TOPIC_TABLE.of(trends)):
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
    topic, form = get_object_or_404(Topic, pk=pk), TopicPageForm.read(request.GET)
    scope, order = form.scope(), form.cleaned_data["sort"]
    members = replace(scope, topic=pk)
    articles, history = ranked_articles(members, order), topics.topic_history(topic, scope)
    tables = [("articles", exports.ARTICLE_COLUMNS, exports.article_rows(articles))]
    if history:
        tables += [
            ("share", topics.SERIES_COLUMNS, topics.series_rows([history.total])),
            ("share-by-outlet", topics.SERIES_COLUMNS, topics.series_rows(history.outlets)),
        ]
    if file := first_requested(request, tables):
        return file

    snapshots = list(
        topics.snapshots_between(scope.start, scope.end)
        .filter(topic=topic)
        .select_related("period")
    )
    words = leading_phrases(snapshots) or topic.words
    name = name_among(topic, words)
    context = {
        "topic": topic,
        "name": name,
        "is_called_otherwise": name != str(topic),
        "scope": scope,
        "words": words,
        "snapshots": snapshots,
        "history": history,
        "share_chart": history and charts.share_over_time(topic, history.total, scope),
        "outlet_chart": history and charts.share_by_outlet(topic, history.outlets, scope),
        "page": paginate(request, articles, 15),
        "orders": ORDERS,
        "order": order,
        "themes_query": members.query,
    }
    return render(request, "topics/detail.html", context)


@staff_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    name = CurationForm.read(request.POST).cleaned_data["name"]
    labels.rename_topic(get_object_or_404(Topic, pk=pk), name)
    return redirect(reverse("topics:detail", args=[pk], query=request.GET))


@staff_required
def stop_words(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        listed = "\n".join([*labels.stop_words(), ""])
        return render(request, "topics/stop_words.html", {"typed": listed, "shown": listed})
    sent = CurationForm.read(request.POST).cleaned_data
    typed, shown = sent["words"], sent["shown"]
    try:
        has_changed = labels.edit_stop_words(typed, shown)
    except UserError as error:
        context = {"typed": typed, "shown": shown, "error": error}
        return render(request, "topics/stop_words.html", context, status=400)
    if has_changed:
        enqueue("analyze")
        messages.success(request, "Saved. The topics will follow when the analysis has run.")
    return redirect("topics:stop_words")
