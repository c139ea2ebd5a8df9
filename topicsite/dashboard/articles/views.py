from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.models.topics import ArticleTopic, Topic
from topicsite.analysis.scope import Scope
from topicsite.dashboard.articles import queries
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.common.paging import paginate


def article_list(request: HttpRequest) -> HttpResponseBase:
    scope = requested_scope(request)
    topic_id = parameters.number(request.GET, "topic")
    order = parameters.choice(request.GET, "sort", queries.ORDERS, "newest")
    ids = queries.article_ids(scope, topic_id, order)
    if file := requested_download(request, "articles", queries.COLUMNS, queries.rows(ids)):
        return file
    page = paginate(request, ids)
    topics = Topic.objects.filter(pk__in=ArticleTopic.objects.values("topic"))
    context = {
        "scope": scope,
        "page": page,
        "listed": queries.listed(list(page)),
        "topics": sorted(topics, key=lambda topic: str(topic).casefold()),
        "topic_id": topic_id,
        "orders": queries.ORDERS,
        "order": order,
        "is_filtered": scope != Scope() or topic_id is not None,
    }
    return render(request, "articles/index.html", context)
