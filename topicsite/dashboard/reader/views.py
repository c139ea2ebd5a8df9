"""The reader: the whole page, and the parts of it that static/js/reader replaces."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from topicsite.corpus.models import Article, Comment
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.reader import filters
from topicsite.dashboard.reader.annotated import AnnotatedArticle, subjects_of
from topicsite.dashboard.reader.discussion import Discussion
from topicsite.dashboard.reader.downloads import reader_download
from topicsite.dashboard.reader.panels import chosen_panel
from topicsite.jobs.models import Job

COMMENTS_A_PAGE = 40
RELATED_ARTICLES = 5


def find_article(pk: int) -> Article:
    related = ("outlet", "analysis", "main_topic__topic", "in_story")
    return get_object_or_404(Article.objects.defer("text").select_related(*related), pk=pk)


def article_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    article = find_article(pk)
    discussion = Discussion(article, filters.Filters.from_query(request.GET))
    if file := reader_download(request, discussion):
        return file
    annotated = AnnotatedArticle(article)
    context = {
        "annotated": annotated,
        "subjects": annotated.subjects,
        "tint": parameters.choice(request.GET, "tint", ["heat", "topic"], "heat"),
        "panel": chosen_panel(article, request.GET),
        "themes_query": f"article={article.pk}",
        "job": _job_at_work(article, discussion) if request.user.is_staff else None,
    }
    return render(request, "reader/article.html", context | _listing(request, discussion))


def discussion_part(request: HttpRequest, pk: int) -> HttpResponse:
    article = find_article(pk)
    discussion = Discussion(article, filters.Filters.from_query(request.GET))
    context = {"subjects": subjects_of(article), **_listing(request, discussion)}
    return render(request, "reader/discussion.html", context)


def panel_part(request: HttpRequest, pk: int) -> HttpResponse:
    article = get_object_or_404(Article.objects.only("pk"), pk=pk)
    context = {"article": article, "panel": chosen_panel(article, request.GET)}
    return render(request, "reader/panel.html", context)


def related_part(request: HttpRequest, pk: int) -> HttpResponse:
    from topicsite.analysis.stories.related import related_articles

    comment = get_object_or_404(Comment, pk=pk)
    related = related_articles(comment, limit=RELATED_ARTICLES)
    return render(request, "reader/related.html", {"related": related})


def _listing(request: HttpRequest, discussion: Discussion) -> dict[str, Any]:
    page = paginate(request, range(discussion.size), COMMENTS_A_PAGE)
    return {
        "article": discussion.article,
        "discussion": discussion,
        "filters": discussion.filters,
        "page": page,
        "runs": discussion.runs(list(page)),
        "themes": discussion.theme_choices,
        "orders": filters.ORDERS,
        "strictnesses": filters.STRICTNESS,
    }


def _job_at_work(article: Article, discussion: Discussion) -> Job | None:
    """The scrape of this article, or the analysis that some of its comments wait for."""
    active = Job.objects.active()
    scrape = active.filter(kind="scrape_article", arguments__article_id=article.pk).first()
    if scrape or not discussion.waiting_count:
        return scrape
    return active.filter(kind="analyze").first()
