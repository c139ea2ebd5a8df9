"""The reader's lists as files, and the whole reading as one HTML report."""

from collections.abc import Iterator
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from topicsite import __version__
from topicsite.corpus.models import Article
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import first_requested
from topicsite.dashboard.reader.annotated import AnnotatedArticle, subjects_of
from topicsite.dashboard.reader.discussion import Discussion
from topicsite.dashboard.reader.filters import Filters
from topicsite.dashboard.reader.panels import comments_on
from topicsite.queries import exports

SUBJECT_COLUMNS = ["topic", "words", "sentences", "comments"]
REPORT_STYLES = ["tokens", "base", "components", "report"]
REPORT_HOTSPOTS = 10


def reader_download(request: HttpRequest, discussion: Discussion) -> HttpResponseBase | None:
    article = discussion.article
    if request.GET.get("download") == "report.html":
        return _report(request, article, discussion.filters.strictness)
    sentence = parameters.number(request.GET, "sentence") or 0
    hotspots = exports.hotspot_rows(article.hotspots.order_by("rank"))
    tables = [
        ("comments", exports.COMMENT_COLUMNS, discussion.rows()),
        ("sentence-comments", exports.COMMENT_COLUMNS, _sentence_rows(article, sentence)),
        ("hot-spots", exports.HOTSPOT_COLUMNS, hotspots),
        ("topics", SUBJECT_COLUMNS, _subject_rows(article)),
    ]
    return first_requested(request, tables)


def _sentence_rows(article: Article, sentence_id: int) -> Iterator[exports.Row]:
    yield from exports.comment_rows(comments_on(sentence_id).filter(article=article))


def _subject_rows(article: Article) -> Iterator[exports.Row]:
    for subject in subjects_of(article):
        yield {
            "topic": subject.letter,
            "words": ", ".join(subject.words),
            "sentences": len(subject.sentence_ids),
            "comments": subject.comment_count,
        }


def _report(request: HttpRequest, article: Article, strictness: str) -> HttpResponse:
    """It asks for nothing from anywhere, so it can be mailed, archived and printed."""
    annotated = AnnotatedArticle(article, voices_each=3)
    sheets = (Path(str(finders.find(f"css/{name}.css"))) for name in REPORT_STYLES)
    context = {
        "article": article,
        "annotated": annotated,
        "hottest": annotated.hottest_first[:REPORT_HOTSPOTS],
        "discussion": Discussion(article, Filters(strictness=strictness)),
        "styles": "\n".join(sheet.read_text(encoding="utf8") for sheet in sheets),
        "version": __version__,
    }
    response = render(request, "reader/report.html", context)
    filename = f"{slugify(article.title)[:60] or 'article'}-hot-spots.html"
    response["Content-Disposition"] = str(content_disposition_header(True, filename))
    return response
