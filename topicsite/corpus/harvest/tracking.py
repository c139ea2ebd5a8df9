"""The queue of tracked pages: what listings put into it, and what a scrape takes out."""

from collections.abc import Iterable
from datetime import date, datetime

from django.db.models import Case, Q, When
from django.utils import timezone

from scraping.discovery.entries import Entry, as_moment
from scraping.urls import clean_url, url_key
from topicsite.corpus.cleaning import clean_key, clean_line, clean_text
from topicsite.corpus.harvest.sources import LONGEST_URL
from topicsite.corpus.models import Article, Outlet, TrackedPage
from topicsite.support.bulk import batched

State = TrackedPage.State

REVISITED_ON_REQUEST = 200


def page_key(url: str) -> str:
    """The same as a stored article's `url_key`."""
    return clean_key(url_key(url))


def track(outlet: Outlet, entries: Iterable[Entry]) -> None:
    """Queue the new entries, and those known ones that changed since their last visit."""
    now = timezone.now()
    for batch in batched(entry for entry in entries if len(entry.url) <= LONGEST_URL):
        keys = [page_key(entry.url) for entry in batch]
        pages = {page.key: page for page in outlet.pages.filter(key__in=keys)}
        for key, entry in zip(keys, batch, strict=True):
            if (page := pages.get(key)) is None:
                url, dated = clean_line(clean_url(entry.url)), min(entry.moment or now, now)
                page = pages[key] = TrackedPage(
                    outlet=outlet, url=url, key=key, dated=dated, due_at=now
                )
            if _learn(page, entry, now) and page.pk:
                page.save(update_fields=["guid", "listed", "due_at"])
        added = [page for page in pages.values() if not page.pk]
        TrackedPage.objects.bulk_create(added, ignore_conflicts=True)


def track_article(article: Article) -> TrackedPage:
    """The page of an article that may have come from a file."""
    if page := article.pages.exclude(state=State.VARIANT).first():
        return page
    values = {"article": article, "listed": {"certain": True}}
    created = values | {"url": article.url, "due_at": timezone.now()}
    return TrackedPage.objects.update_or_create(
        outlet_id=article.outlet_id, key=article.url_key, defaults=values, create_defaults=created
    )[0]


def pages_to_visit(outlet: Outlet, back_to: date | None, *, scheduled: bool) -> list[int]:
    """Primary keys: unread pages, then revisits from new to old. On request, more than is due."""
    pages = outlet.pages.exclude(state=State.STORED, article=None)  # deleted by hand
    wanted = Q(due_at__lte=timezone.now())
    wanted |= Q(state=State.TOO_OLD) & (Q(dated__gte=as_moment(back_to)) if back_to else Q())
    if not scheduled:
        for state in (State.STORED, State.FAILED):
            newest = pages.filter(state=state).order_by("-dated", "pk").values_list("pk", flat=True)
            wanted |= Q(pk__in=list(newest[:REVISITED_ON_REQUEST]))
    # Of two addresses for one article, the one that was found first must also be visited first.
    unread_first = Case(When(state=State.WAITING, then="pk"), default=2**62)
    return list(
        pages.filter(wanted).order_by(unread_first, "-dated", "pk").values_list("pk", flat=True)
    )


def _learn(page: TrackedPage, entry: Entry, now: datetime) -> bool:
    """Adds what this listing knows and earlier ones did not. Returns whether the page changed."""
    if page.state == State.STORED and page.article_id is None:
        return False  # Deleted by hand: its headline and text must not return with a feed.
    before = (page.guid, page.listed, page.due_at)
    told = {
        "certain": entry.certain,
        "title": clean_line(entry.title),
        "byline": clean_line(entry.byline),
        "published": entry.published and entry.published.isoformat(),
    }
    page.listed = {name: value for name, value in told.items() if value} | page.listed
    if entry.text and (page.article_id is None or "text" in page.listed):
        page.listed["text"] = clean_text(entry.text)
    page.guid = page.guid or clean_key(entry.guid)

    # A general sitemap's dates often move without any edit.
    modified = as_moment(entry.modified) if entry.modified and entry.certain else None
    edited = modified and page.visited_at and page.visited_at < modified <= now
    misjudged = entry.certain and page.state == State.NOT_AN_ARTICLE
    if (edited and page.state in (State.STORED, State.FAILED)) or misjudged:
        page.due_at = min(page.due_at or now, now)
    return before != (page.guid, page.listed, page.due_at)
