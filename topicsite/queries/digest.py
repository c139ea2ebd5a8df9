"""The digest: what is new since some moment. It is found as ids, and then given its texts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from topicsite.analysis.models.linking import Highlight, Hotspot, Kind
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Comment, ScrapeReport
from topicsite.queries.brief import Brief, Excerpt, View, excerpts
from topicsite.queries.hotspots import in_context
from topicsite.queries.shortlists import DISMISSED, Listing, listings
from topicsite.queries.sources import failed_scrapes

KINDS = (Kind.CRITICISM, Kind.QUESTION, Kind.EXPERIENCE)
FEWEST_NEW_COMMENTS = 5
MOST_THREADS = 10
VIEWS_A_THREAD = 3
_OPEN_FOR = timedelta(days=30)  # Threads under older articles are not looked at.
# What arrives later than this after it was written is an archive being imported, and no news.
_LATEST_ARRIVAL = timedelta(days=3)
_FEWEST_FOR_USUAL = 5
_EVERYTHING = Scope()


class Moment(NamedTuple):
    """A time and, if they were noted then, the keys of the last comment and article stored.

    With the keys, what was written before the moment but scraped after it counts as new.
    """

    time: datetime
    comment: int | None = None
    article: int | None = None

    @classmethod
    def now(cls) -> "Moment":
        keys = (model.objects.aggregate(last=Max("pk"))["last"] for model in (Comment, Article))
        return cls(timezone.now(), *(key or 0 for key in keys))

    @classmethod
    def days_ago(cls, days: int) -> "Moment":
        """The start of that day."""
        day = timezone.localtime(timezone=settings.DIGEST_AT.tzinfo) - timedelta(days=days)
        return cls(day.replace(hour=0, minute=0, second=0, microsecond=0))

    def new_comments(self) -> tuple[Q, Q]:
        """The dated and the undated ones: apart, since each is then one range of an index."""
        if self.comment is None:
            stored = Q(article__first_stored__gte=self.time)
            return Q(published__gte=self.time), stored & Q(published=None)
        arrived = Q(pk__gt=self.comment)
        return arrived & Q(published__gte=self.time - _LATEST_ARRIVAL), arrived & Q(published=None)

    def new_articles(self) -> Q:
        if self.article is None:
            return Q(day__gte=self.time.date()) & ~Q(published__lt=self.time)
        return Q(pk__gt=self.article, day__gte=(self.time - _LATEST_ARRIVAL).date())


class Surge(NamedTuple):
    article: int
    new_comments: int
    times_usual: float | None
    """Against the outlet's median thread, if it has enough of them."""
    quoted: list[int]
    """The comments that are quoted for its views."""


@dataclass
class Contents:
    """Ids and counts, best first. An edition stores it, so no text outlives its comment there."""

    threads: list[Surge] = field(default_factory=list)
    shortlists: dict[str, list[int]] = field(default_factory=dict)
    failing_outlets: list[int] = field(default_factory=list)

    def comment_ids(self) -> Iterator[int]:
        for ids in (*self.shortlists.values(), *(each.quoted for each in self.threads)):
            yield from ids


def find_contents(
    since: Moment,
    scope: Scope = _EVERYTHING,
    earlier: Collection[Contents] = (),
    late_since: Moment | None = None,
) -> Contents:
    """Leaves out what `earlier` digests held. Shortlists reach back to `late_since` for comments
    that were not yet analysed when the last of those was made."""
    articles = scope.articles().filter(day__gte=(since.time - _OPEN_FOR).date())
    told = {pk for each in earlier for pk in each.comment_ids()}
    failing = failed_scrapes().filter(outlet__in=scope.covered_outlets())
    known = {pk for each in earlier for pk in each.failing_outlets}
    moments = [since, late_since] if late_since else [since]
    shortlists = _shortlists(articles, moments, told)
    told.update(*shortlists.values())
    return Contents(
        _surges(articles, since, told),
        shortlists,
        [pk for pk in failing.values_list("outlet", flat=True) if pk not in known],
    )


def _surges(articles: QuerySet[Article], since: Moment, told: Collection[int]) -> list[Surge]:
    new: Counter[int] = Counter()
    comments = Comment.objects.filter(article__in=articles.filter(comment_count__gt=0).values("pk"))
    for is_new in since.new_comments():
        new.update(dict(comments.filter(is_new).values_list("article").annotate(Count("pk"))))
    if not (busy := {pk for pk, count in new.items() if count >= FEWEST_NEW_COMMENTS}):
        return []

    sizes, outlet_of = defaultdict(list), {}
    threads = articles.filter(comment_count__gt=0).values_list("pk", "outlet", "comment_count")
    for pk, outlet, size in threads:
        sizes[outlet].append(size)
        outlet_of[pk] = outlet
    usual = {outlet: median(each) for outlet, each in sizes.items()}
    # By the square root, so that neither the largest outlet nor the quietest takes every place.
    ranked = sorted(busy, key=lambda pk: (-new[pk] / usual[outlet_of[pk]] ** 0.5, -pk))
    quoted = defaultdict(list)
    quotations = Highlight.objects.filter(article__in=ranked[:MOST_THREADS], kind=Highlight.POINT)
    for article, comment in quotations.values_list("article", "comment").order_by("pk"):
        if comment not in told:
            quoted[article].append(comment)

    def times_usual(pk: int) -> float | None:
        outlet = outlet_of[pk]
        return new[pk] / usual[outlet] if len(sizes[outlet]) >= _FEWEST_FOR_USUAL else None

    return [Surge(pk, new[pk], times_usual(pk), quoted[pk]) for pk in ranked[:MOST_THREADS]]


def _shortlists(
    articles: QuerySet[Article], moments: list[Moment], told: Collection[int]
) -> dict[str, list[int]]:
    """A comment that is on several is given once, on the first."""
    ids = articles.filter(comment_count__gt=0).values("pk")
    comments = Comment.objects.filter(article__in=ids).values("pk")
    first, *others = (comments.filter(is_new) for each in moments for is_new in each.new_comments())
    new = first.union(*others, all=True)
    picks = Highlight.objects.filter(kind__in=KINDS, comment__in=new)
    picked = set(picks.values_list("comment", flat=True)).difference(told)
    ranked = [each for each in listings(picks, ids) if each.state != DISMISSED]  # type: ignore[arg-type]
    found = {}
    for kind in KINDS:
        found[kind.value] = [pk for pk, its, _ in ranked if its == kind and pk in picked]
        picked.difference_update(found[kind])
    return found


class Thread(NamedTuple):
    article: Article
    new_comments: int
    times_usual: float | None
    hottest: Hotspot | None
    views: list[View]


class Shortlist(NamedTuple):
    kind: str
    title: str
    entries: list[tuple[Excerpt, Article]]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.entries)


@dataclass
class Digest:
    """Contents with their texts as they are now. What has been deleted since is left out."""

    since: datetime
    contents: Contents
    most_threads: int = 5
    most_entries: int = 5
    for_staff: bool = True

    def __bool__(self) -> bool:
        return self.has_news or bool(self.failures)

    @property
    def has_news(self) -> bool:
        return bool(self.threads or self.shortlists)

    @cached_property
    def threads(self) -> list[Thread]:
        surges = self.contents.threads[: self.most_threads]
        articles = _articles([each.article for each in surges])
        hottest = {
            each.article_id: each for each in in_context().filter(article__in=articles, rank=1)
        }
        found = []
        for pk, new_comments, times_usual, quoted in surges:
            if article := articles.get(pk):
                views = [each for each in Brief(article).views if each.comment.pk in quoted]
                shown = hottest.get(pk), views[:VIEWS_A_THREAD]
                found.append(Thread(article, new_comments, times_usual, *shown))
        return found

    @cached_property
    def shortlists(self) -> list[Shortlist]:
        found = []
        for kind in KINDS:
            ids = self.contents.shortlists.get(kind, [])
            shown = ids[: self.most_entries]
            present = set(Comment.objects.filter(pk__in=shown).exclude(text="").values_list("pk"))
            if chosen := excerpts([Listing(pk, kind, "") for pk in shown if (pk,) in present]):
                articles = _articles([each.comment.article_id for each in chosen])
                entries = [(each, articles[each.comment.article_id]) for each in chosen]
                total = len(ids) - len(shown) + len(chosen)
                found.append(Shortlist(kind, str(kind.label), entries, total))
        return found

    @cached_property
    def failures(self) -> list[ScrapeReport]:
        outlets = self.contents.failing_outlets if self.for_staff else []
        return list(failed_scrapes().filter(outlet__in=outlets)) if outlets else []


def _articles(ids: list[int]) -> dict[int, Article]:
    return Article.objects.defer("text").select_related("outlet", "analysis").in_bulk(ids)
