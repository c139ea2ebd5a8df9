"""The word graph. Its page comes at once, and the drawing follows as a fragment."""

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import content_disposition_header

from models_core.wordgraph.settings import Settings
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.word_graphs import (
    MOST_ARTICLES,
    MOST_ARTICLES_ANONYMOUS,
    WORD_COLUMNS,
    check_not_empty,
    graph_drawing,
    whole_graphml,
)
from topicsite.corpus.models import Article
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import OptionField, ScopeForm, TextField
from topicsite.dashboard.pending import value_to_show
from topicsite.dashboard.topics.views import recent_scope
from topicsite.queries import exports
from topicsite.support.errors import UserError
from topicsite.support.paging import KeyPaginator

# Raw weights link nearly every pair of words; more than this would keep a reader waiting.
RAW_NODES = 500
_NODES = {"words": "All words", "names": "Names (non-dictionary)", "phrases": "Noun phrases"}
_METHODS = {"leiden": "Leiden", "louvain": "Louvain", "cpm": "Clique percolation"}
_GRAINS = {"0.5": "Broad", "": "Usual", "3": "Fine", "6": "Finest"}
_ONLY_FOR = {"resolution": "leiden", "level": "louvain", "k": "cpm", "intensity": "cpm"}


class GraphForm(ScopeForm):
    nodes = OptionField(_NODES, "words")
    edges = OptionField({"articles": "Articles in common", "window": "Sentence window"}, "articles")
    weights = OptionField({"association": "Association", "raw": "Raw counts"}, "association")
    method = OptionField(_METHODS, "leiden", label="Clustering")
    resolution = OptionField(_GRAINS, label="Grain")
    level = OptionField({"0": "0 (finest)", "1": "1", "2": "2", "": "Coarsest"})
    k = OptionField([str(k) for k in range(3, 13)], str(Settings.clique_size), label="Clique size")
    intensity = OptionField(["0", "0.5", "0.75", "1", "1.5", "2", "3", "5", "10"], "0")
    word = TextField()

    def settings(self) -> Settings:
        chosen = self.cleaned_data
        method, resolution, level = chosen["method"], chosen["resolution"], chosen["level"]
        return Settings(
            nodes=chosen["nodes"],
            edges=chosen["edges"],
            weights=chosen["weights"],
            max_nodes=RAW_NODES if chosen["weights"] == "raw" else None,
            method=method,
            resolution=float(resolution) if resolution and method == "leiden" else None,
            level=int(level) if level else None,
            clique_size=int(chosen["k"]),
            intensity=float(chosen["intensity"]),
        )


def graph(request: HttpRequest) -> HttpResponse:
    form = GraphForm.read(request.GET)
    menus = [
        (menu, form.cleaned_data[menu.name], _ONLY_FOR.get(menu.name, ""))
        for menu in form
        if isinstance(menu.field, OptionField)
    ]
    return render(request, "topics/graph.html", {"scope": recent_scope(request), "menus": menus})


def drawing(request: HttpRequest) -> HttpResponseBase:
    filename = request.GET.get("download")
    try:
        arguments = _arguments(request)
        if filename == "whole-graph.graphml":
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            return _graphml(filename, whole_graphml(*arguments[:2]).current())
        drawn, is_outdated = value_to_show(request, graph_drawing(*arguments))
    except UserError as error:
        if filename is not None:
            raise
        return render(request, "topics/graph_drawing.html", {"problem": str(error)})
    if filename == "word-graph.graphml":
        return _graphml(filename, drawn.graphml)
    words = drawn.words
    if file := requested_download(request, "words", WORD_COLUMNS, (word.row() for word in words)):
        return file
    context = {
        "drawing": drawn,
        "links": [(first, second, words[first], words[second]) for first, second, _ in drawn.links],
        "shown_topics": len({word.topic for word in words}),
        "is_outdated": is_outdated,
        "query": request.GET.urlencode(),
    }
    return render(request, "topics/graph_drawing.html", context)


def word(request: HttpRequest) -> HttpResponseBase:
    """The articles in which the drawing has found a word."""
    term = GraphForm.read(request.GET).cleaned_data["word"]
    drawn, _ = value_to_show(request, graph_drawing(*_arguments(request)))
    chosen = next((each for each in drawn.words if each.term == term), None)
    if chosen is None:
        raise UserError("That word is no longer in the graph: reload the page.")
    using = Article.objects.filter(pk__in=drawn.articles_with(chosen))
    articles = using.order_by("-day", "-pk")
    rows = exports.article_rows(articles)
    if file := requested_download(request, "articles", exports.ARTICLE_COLUMNS, rows):
        return file
    listed = articles.select_related("outlet").defer("text")
    page = KeyPaginator(listed, 20).get_page(request.GET.get("page"))
    context = {"label": chosen.word, "page": page, "totals": drawn.totals}
    return render(request, "topics/graph_word.html", context)


def _arguments(request: HttpRequest) -> tuple[Scope, Settings, int]:
    check_not_empty(scope := recent_scope(request))
    most = MOST_ARTICLES
    if not request.user.is_authenticated:
        beyond = scope.analysed_articles()[MOST_ARTICLES_ANONYMOUS:]
        most = MOST_ARTICLES_ANONYMOUS if beyond.exists() else most
    return scope, GraphForm.read(request.GET).settings(), most


def _graphml(filename: str, document: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(document, content_type="application/graphml+xml", headers=headers)
