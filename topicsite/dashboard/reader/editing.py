"""What staff can change from the reader."""

from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from topicsite.access.decorators import staff_required
from topicsite.analysis.linking import corrections
from topicsite.corpus.models import Comment
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.links import comment_url
from topicsite.dashboard.reader.annotated import AnnotatedArticle
from topicsite.dashboard.reader.cards import cards_of
from topicsite.dashboard.reader.discussion import Discussion
from topicsite.dashboard.reader.filters import Filters
from topicsite.dashboard.reader.views import find_article
from topicsite.jobs.queue import enqueue


@require_POST
@staff_required
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    """Takes `label` with an optional `sentence`, or `undo`."""
    comment = get_object_or_404(Comment, pk=pk)
    article = find_article(comment.article_id)
    if "undo" in request.POST:
        corrections.undo(comment)
    else:
        chosen = parameters.number(request.POST, "sentence")
        sentence = None if chosen is None else get_object_or_404(article.sentences, pk=chosen)
        assert isinstance(request.user, User)
        corrections.correct(comment, request.POST.get("label", ""), sentence, request.user)

    if "HX-Request" not in request.headers:
        return redirect(comment_url(article.pk, comment.pk))
    shown = QueryDict(urlsplit(request.headers.get("HX-Current-URL", "")).query)
    discussion = Discussion(article, Filters.from_query(shown))
    context = {
        "article": article,
        "annotated": AnnotatedArticle(article),
        "discussion": discussion,
        "filters": discussion.filters,
        "card": cards_of([comment.pk])[0],
    }
    return render(request, "reader/corrected.html", context)


@require_POST
@staff_required
def rescrape(request: HttpRequest, pk: int) -> HttpResponse:
    job = enqueue("scrape_article", article_id=find_article(pk).pk)
    if "HX-Request" not in request.headers:
        return redirect("reader:article", pk)
    return render(request, "partials/job.html", {"job": job})
