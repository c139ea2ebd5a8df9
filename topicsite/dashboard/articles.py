"""The list of articles."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import NumberField, OptionField, ScopeForm, paginate
from topicsite.queries.articles import ranked_ids, with_hottest_sentence
from topicsite.queries.exports import ARTICLE_COLUMNS, article_rows, rows_by_id
from topicsite.queries.topics import topics_in_use

ORDERS = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "comments": "Most comments",
    "heat": "Hottest sentence",
}


class ArticleListForm(ScopeForm):
    topic = NumberField()
    sort = OptionField(ORDERS, "newest")


def index(request: HttpRequest) -> HttpResponseBase:
    form = ArticleListForm.read(request.GET)
    scope = form.scope()
    ids = ranked_ids(scope, form.cleaned_data["sort"])
    rows = rows_by_id(ids, Article, article_rows)
    if file := requested_download(request, "articles", ARTICLE_COLUMNS, rows):
        return file
    page = paginate(request, ids, count=scope.articles().count())
    context = {
        "form": form,
        "scope": scope,
        "page": page,
        "listed": with_hottest_sentence(list(page)),
        "topics": topics_in_use(),
        "is_filtered": scope != Scope(),
    }
    return render(request, "articles/index.html", context)
