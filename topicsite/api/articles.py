from datetime import date, datetime
from functools import partial
from typing import Any

from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema

from topicsite.analysis.models.linking import ArticleAnalysis, Hotspot
from topicsite.api.parameters import Key, Page, Paging, ScopeFilters, SearchFilters
from topicsite.corpus.cleaning import stored_url_key
from topicsite.corpus.models import Article, Outlet, Sentence
from topicsite.queries.exports import article_rows, hotspot_rows, outlet_rows

router = Router(tags=["Articles"])


class OutletOut(Schema):
    pk: int
    name: str
    url: str
    article_count: int


class ArticleOut(Schema):
    pk: int
    id: str = Field(description="The source's id.")
    outlet: str
    url: str
    title: str
    byline: str
    published: datetime | date | None
    language: str
    comment_count: int
    story: int | None
    topic: int | None


class SentenceOut(Schema):
    pk: int
    paragraph: int
    text: str
    heat: float
    comment_count: int


class SubjectOut(Schema):
    words: list[str]
    sentences: list[int] = Field(description="Primary keys.")


class WholeArticleOut(ArticleOut):
    text: str
    model: str = Field(description="What judged its comments; empty until it is analysed.")
    sentences: list[SentenceOut]
    subjects: list[SubjectOut]


class HotspotOut(Schema):
    pk: int = Field(description="The sentence's primary key.")
    article_pk: int
    outlet: str
    title: str
    rank: int = Field(description="1 for its article's hottest.")
    sentence: str
    heat: float
    comment_count: int = Field(description="Comments that answer it.")
    near_count: int = Field(description="Comments that are only near it.")
    reader_count: int = Field(description="The authors of both.")
    stands_out: bool = Field(
        description="Whether more readers gather here than chance would bring."
    )
    representatives: list[int] = Field(description="Primary keys of a few typical comments.")


class ArticleFilters(SearchFilters):
    story: Key | None = None
    url: str = Field("", description="The article's address, or a variant of it.")


@router.get("/outlets", response=Page[OutletOut])
def outlets(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    return paging.page(request, Outlet.objects.all(), outlet_rows)


@router.get("/articles", response=Page[ArticleOut])
def articles(request: HttpRequest, filters: Query[ArticleFilters]) -> dict[str, Any]:
    """In the order they were stored or, with `q`, best match first."""
    found = filters.scope.articles().order_by("pk")
    if filters.url:
        found = found.filter(url_key=stored_url_key(filters.url))
    return filters.page(request, found, article_rows, filters.q)


@router.get("/articles/{pk}", response=WholeArticleOut)
def article(request: HttpRequest, pk: int) -> dict[str, Any]:
    """The article with the heat of each sentence."""
    row = next(article_rows(Article.objects.filter(pk=pk), pk="pk"), None)
    if row is None:
        raise Http404
    analyses = ArticleAnalysis.objects.filter(pk=pk).values("model", "subjects")
    analysis = analyses.first() or {"model": "", "subjects": []}
    sentences = Sentence.objects.filter(article=pk).values(
        "pk",
        "paragraph",
        "text",
        heat=Coalesce("hotspot__heat", 0.0),
        comment_count=Coalesce("hotspot__comment_count", 0),
    )
    return {**row, **analysis, "sentences": list(sentences)}


@router.get("/hotspots", response=Page[HotspotOut])
def hotspots(request: HttpRequest, filters: Query[ScopeFilters]) -> dict[str, Any]:
    """Hottest first."""
    found = Hotspot.objects.filter(article__in=filters.scope.articles()).order_by("-heat", "pk")
    rows = partial(hotspot_rows, article_pk="article", representatives="representatives")
    return filters.page(request, found, rows)
