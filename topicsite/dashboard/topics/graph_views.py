"""The word graph. Its page comes at once, and the graph follows as a fragment."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import content_disposition_header

from topicsite.analysis.topics.labels import site_settings
from topicsite.analysis.topics.live import (
    Busy,
    LiveTopics,
    analysed_ids,
    analysis_stamp,
    live_topics,
)
from topicsite.corpus.models import Article
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.topics import graph_controls, graph_picture
from topicsite.dashboard.topics.views import recent_scope
from topicsite.dashboard.topics.waiting import asking_again_if_busy
from topicsite.queries import exports
from topicsite.support.errors import UserError

SHOWN_ARTICLES = 20


def graph(request: HttpRequest) -> HttpResponse:
    context = {
        "scope": recent_scope(request),
        "controls": graph_controls.controls(request.GET),
    }
    return render(request, "topics/graph.html", context)


@asking_again_if_busy
def drawing(request: HttpRequest) -> HttpResponseBase:
    try:
        live = _live(request)
    except UserError as error:
        if "download" in request.GET or isinstance(error, Busy):
            raise
        return render(request, "topics/graph_drawing.html", {"problem": str(error)})

    if (filename := request.GET.get("download")) == "whole-graph.graphml":
        return _graphml(filename, graph_picture.whole_graphml(live))
    picture = graph_picture.draw(live)
    if filename == "word-graph.graphml":
        return _graphml(filename, picture.graphml())
    if file := requested_download(request, "words", graph_picture.COLUMNS, picture.rows()):
        return file
    context = {
        "picture": picture,
        "article_count": len(live.article_ids),
        "topic_count": len(live.found.topics),
        "node_count": len(live.found.graph.terms),
        "edge_count": live.found.graph.adjacency.nnz // 2,
        "query": request.GET.urlencode(),
    }
    return render(request, "topics/graph_drawing.html", context)


@asking_again_if_busy
def word(request: HttpRequest) -> HttpResponseBase:
    """The articles in which a word of the graph weighs most."""
    live, term = _live(request), parameters.text(request.GET, "word")
    graph = live.found.graph
    nodes = [node for node, its_term in enumerate(graph.terms) if its_term == term]
    if not nodes:
        raise UserError("That word is no longer in the graph: reload the page.")
    weight = graph.tfidf[:, nodes].sum(axis=1)
    holding = (-weight).argsort(kind="stable")[: (weight > 0).sum()]
    leading = [live.article_ids[row] for row in holding[:SHOWN_ARTICLES]]
    articles = Article.objects.filter(pk__in=leading).order_by("-day", "-pk")
    rows = exports.article_rows(articles)
    if file := requested_download(request, "articles", exports.ARTICLE_COLUMNS, rows):
        return file
    context = {
        "label": graph.labels[nodes[0]],
        "count": len(holding),
        "articles": articles.select_related("outlet").defer("text"),
        "scope": recent_scope(request),
    }
    return render(request, "topics/graph_word.html", context)


def _live(request: HttpRequest) -> LiveTopics:
    settings = graph_controls.settings_from(request.GET, site_settings())
    article_ids = analysed_ids(recent_scope(request).articles())
    if not article_ids:
        raise UserError("There are no analysed articles for these outlets and days.")
    return live_topics(article_ids, settings, analysis_stamp())


def _graphml(filename: str, document: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(document, content_type="application/graphml+xml", headers=headers)
