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
from topicsite.analysis.topics import curation, labels
from topicsite.analysis.topics.membership import periods_behind
from topicsite.dashboard.common.downloads import first_requested, requested_download
from topicsite.dashboard.common.forms import (
    NumberField,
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
from topicsite.support.paging import KeyPaginator

SHOWN_RISING, SHOWN_SUBTOPICS, SHOWN_OUTLETS = 4, 3, 12
ORDERS = {"typical": "Most typical", "newest": "Newest", "comments": "Most comments"}


class TopicPageForm(ScopeForm):
    sort = OptionField(ORDERS, "typical")
    subtopic = NumberField()


class CurationForm(QueryForm):
    name = TextField()
    words = TextField()
    shown = TextField()
    query = TextField(1000)
    into = NumberField()
    action = OptionField(["merge", "separate", "hide", "show", "define", "remove"], "define")


def recent_scope(request: HttpRequest) -> Scope:
    """Without dates in the address: the latest month, or longer where articles are few."""
    form = ScopeForm.read(request.GET)
    return form.scope() if form.has_dates else form.scope().recent()


def index(request: HttpRequest) -> HttpResponseBase:
    scope = recent_scope(request)
    coverage = topics.topic_coverage(scope)
    rising = coverage.rising[:SHOWN_RISING]
    for name, trends in (("topics", coverage.trends), ("rising-topics", coverage.rising)):
        if file := requested_download(request, name, *topics.TOPIC_TABLE.of(trends)):
            return file
    page = paginate(request, coverage.trends, 40)
    topics.add_subtopics(list(page), scope, SHOWN_SUBTOPICS)
    context = {
        "scope": scope,
        "coverage": coverage,
        "rising": rising,
        "page": page,
        "has_comments": any(trend.comments for trend in coverage.trends),
        "is_waiting": not coverage.articles and scope.articles().exists(),
    }
    return render(request, "topics/index.html", context)


def detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    topic, form = get_object_or_404(Topic, pk=pk), TopicPageForm.read(request.GET)
    scope, order = form.scope(), form.cleaned_data["sort"]
    members = replace(scope, topic=pk)
    articles = ranked_articles(members, order)
    history = topics.topic_history(
        topic, scope, None if "download" in request.GET else SHOWN_OUTLETS
    )
    subtopics, chosen = topics.subtopics_of(topic, scope), form.cleaned_data["subtopic"]
    count: int | None = history.whole.articles if history else 0
    # One that a later analysis has dissolved gives way to the whole topic.
    if subtopic := next((each for each in subtopics if each.pk == chosen), None):
        articles, count = articles.filter(main_topic__subtopic=subtopic), None
    total = history and history.total
    tables = [
        ("articles", exports.ARTICLE_COLUMNS, exports.article_rows(articles)),
        ("subtopics", *topics.SUBTOPIC_TABLE.of(subtopics)),
        ("share", topics.SERIES_COLUMNS, topics.series_rows([total] if total else [])),
        (
            "share-by-outlet",
            topics.SERIES_COLUMNS,
            topics.series_rows(history.outlets if history else []),
        ),
    ]
    if file := first_requested(request, tables):
        return file

    context = {
        "topic": topic,
        "scope": scope,
        "subtopics": subtopics,
        "subtopic": subtopic,
        "merged": topics.by_name(topic.merged.all()),
        "history": history,
        "page": KeyPaginator(articles, 15, count=count).get_page(request.GET.get("page")),
        "orders": ORDERS,
        "order": order,
        "themes_query": members.query,
    }
    if history and total:
        context["share_chart"] = charts.share_over_time(topic, total, scope)
        context["outlet_chart"] = charts.share_by_outlet(topic, history.outlets, scope)
    if request.user.is_staff:
        context["others"] = [other for other in topics.topics_in_use() if other != topic]
    return render(request, "topics/detail.html", context)


@staff_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    name = CurationForm.read(request.POST).cleaned_data["name"]
    curation.rename_topic(get_object_or_404(Topic, pk=pk), name)
    return redirect(reverse("topics:detail", args=[pk], query=request.GET))


@staff_required
@require_POST
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    topic, sent = get_object_or_404(Topic, pk=pk), CurationForm.read(request.POST).cleaned_data
    action = sent["action"]
    if action == "merge":
        into = get_object_or_404(Topic, pk=sent["into"])
        curation.merge_topic(topic, into)
        pk = into.pk
    elif action == "separate":
        curation.merge_topic(topic, None)
    elif action in ("hide", "show"):
        curation.hide_topic(topic, action == "hide")
    elif not topic.query:
        raise UserError("This topic is not defined by a search.")
    elif action == "define":
        curation.define_topic(topic, topic.name, sent["query"])
    else:
        curation.remove_definition(topic)
    _confirm(request)
    if action == "remove":
        return redirect("topics:edits")
    return redirect(reverse("topics:detail", args=[pk], query=request.GET))


@staff_required
def edits(request: HttpRequest) -> HttpResponse:
    """Defines a topic by a search, and lists the edits that can be undone."""
    sent, error = CurationForm.read(request.POST or request.GET).cleaned_data, None
    if request.method == "POST":
        try:
            curation.define_topic(topic := Topic(), sent["name"], sent["query"])
        except UserError as refusal:
            error = refusal
        else:
            _confirm(request)
            return redirect("topics:detail", topic.pk)
    context = {"sent": sent, "error": error, "topics": topics.edited_topics()}
    return render(request, "topics/edits.html", context, status=400 if error else 200)


def _confirm(request: HttpRequest) -> None:
    later = " Older articles will follow when the analysis has run." if periods_behind() else ""
    messages.success(request, f"Saved.{later}")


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
