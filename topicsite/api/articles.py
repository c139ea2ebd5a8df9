from datetime import date, datetime
from functools import partial
from typing import Any

from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from topicsite.analysis.models.linking import ArticleAnalysis, Hotspot, Kind, Stance
from topicsite.api.parameters import Key, Page, Paging, ScopeFilters, SearchFilters
from topicsite.corpus.cleaning import stored_url_key
from topicsite.corpus.models import Article, Comment, Outlet, Sentence
from topicsite.queries.brief import Brief, excerpts
from topicsite.queries.exports import article_rows, hotspot_rows, outlet_rows
from topicsite.queries.lists import article_list, hotspot_list
from topicsite.queries.shortlists import STARRED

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
    topic_name: str | None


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


class QuotedOut(Schema):
    pk: int
    id: str = Field(description="The source's id.")
    text: str


class TallyOut(Schema):
    comments: int
    readers: int | None
    votes: int | None


class CloseReadingOut(Schema):
    model: str
    claim: str
    read_count: int = Field(description="How many of the comments it has read.")
    stances: dict[Stance, TallyOut] = Field(description="Of the on-topic comments.")


class ViewOut(Schema):
    point: str | None = Field(description="In a language model's words, if one read the thread.")
    tally: TallyOut | None
    quotation: str = Field(description="One reader's own sentence.")
    comment: QuotedOut
    passage: str | None = Field(description="Null if no one passage was found for it.")
    comments: list[int] = Field(description="Primary keys of the comments like it, closest first.")


class TalliedOut(Schema):
    comment: QuotedOut
    total: int = Field(description="Of replies, or of votes.")


class ListedOut(Schema):
    comment: QuotedOut
    phrase: str = Field(description="The telling words, or empty.")
    starred: bool


class BriefOut(Schema):
    reading: CloseReadingOut | None = Field(description="Null unless a language model read it.")
    views: list[ViewOut]
    most_answered: list[TalliedOut]
    most_recommended: list[TalliedOut]
    shortlists: dict[Kind, list[ListedOut]] = Field(description="Each best first.")


class ArticleFilters(SearchFilters):
    story: Key | None = None
    url: str = Field("", description="The article's address, or a variant of it.")


@router.get("/outlets", response=Page[OutletOut])
def outlets(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    return paging.slice(request, list(outlet_rows(Outlet.objects.order_by("name"), pk="pk")))


@router.get("/articles", response=Page[ArticleOut])
def articles(request: HttpRequest, filters: Query[ArticleFilters]) -> dict[str, Any]:
    """In the order they were stored or, with `q`, best match first."""
    found = filters.scope.articles()
    if filters.url:
        found = found.filter(url_key=stored_url_key(filters.url))
    rows = partial(article_rows, text="pk")  # The texts are not given, so they need not be read.
    if filters.q:
        return filters.matches(request, found, filters.q, rows)
    return filters.page(request, article_list(found), Article, rows)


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


@router.get("/articles/{pk}/brief", response=BriefOut)
def brief(request: HttpRequest, pk: int) -> dict[str, Any]:
    """What the article's page says of its comments."""
    found = Brief(get_object_or_404(Article.objects.defer("text"), pk=pk))

    def about(comment: Comment, **more: Any) -> dict[str, Any]:
        return {
            "comment": {"pk": comment.pk, "id": comment.source_id, "text": comment.text},
            **more,
        }

    stances = {side.stance: side.tally._asdict() for side in found.sides}
    counts = {"read_count": found.read_count, "stances": stances}
    return {
        "reading": found.reading and {**found.reading, **counts},
        "views": [
            about(
                view.comment,
                point=view.point,
                tally=view.tally and view.tally._asdict(),
                quotation=view.quotation,
                passage=view.passage.text if view.passage else None,
                comments=list(found.members(view.number).values_list("pk", flat=True)),
            )
            for view in found.views
        ],
        "most_answered": [about(each, total=total) for each, total in found.most_answered],
        "most_recommended": [about(each, total=total) for each, total in found.most_recommended],
        "shortlists": {
            shortlist.kind: [
                about(each.comment, phrase=each.phrase, starred=each.state == STARRED)
                for each in excerpts(shortlist.listed)
            ]
            for shortlist in found.shortlists
        },
    }


@router.get("/hotspots", response=Page[HotspotOut])
def hotspots(request: HttpRequest, filters: Query[ScopeFilters]) -> dict[str, Any]:
    """Hottest first."""
    rows = partial(hotspot_rows, article_pk="article", representatives="representatives")
    return filters.page(request, hotspot_list(filters.scope), Hotspot, rows)
