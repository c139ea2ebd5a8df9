"""Visits one tracked page: fetches its article and comments, then stores the outcome."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from scraping import records
from scraping.comments.platform import Options, Selectors
from scraping.comments.reading import FetchResult, read_comments
from scraping.dates import as_moment, parse_time
from scraping.discovery.entries import Window
from scraping.errors import HostUnavailableError, NotTextError, ScrapeError
from scraping.extraction.article import Extraction, extract
from scraping.extraction.metadata import Metadata, best_time
from scraping.extraction.page_type import declares_article, is_article
from scraping.extraction.pagination import with_further_pages
from scraping.extraction.walls import Wall
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import StatusError
from scraping.page import Page
from scraping.urls import is_front_page, url_key
from topicsite.corpus.crawling.schedule import next_retry, next_revisit
from topicsite.corpus.identity.articles import has_moved, identify_page, shares_wording
from topicsite.corpus.models import Article, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.corpus.storing.articles import move_article, store_articles

State = TrackedPage.State

_REFUSALS = (401, 403)


@dataclass
class Visit:
    state: State
    record: records.Article = field(default_factory=records.Article)
    comments: FetchResult = field(default_factory=FetchResult)
    text_is_from_feed: bool = False
    found_at: str = ""
    """The page's address after redirects."""


def visit(tracked: TrackedPage, plan: ScrapePlan, fetcher: Fetcher) -> Visit:
    """Fetches, and writes nothing. Raises `ScrapeError` if there is nothing to store."""
    certain = tracked.article is not None or tracked.listed.get("certain", False)
    try:
        page = Page.from_response(fetcher.get(tracked.url))
    except NotTextError:
        if certain:
            raise
        return Visit(State.NOT_AN_ARTICLE)
    except StatusError as error:
        if error.response.status not in _REFUSALS:
            raise
        return _from_feed(tracked, error)
    extraction = extract(page, _listed(tracked))
    if not certain and _is_something_else(page, extraction):
        return Visit(State.NOT_AN_ARTICLE)
    if (
        is_front_page(page.url)
        and not is_front_page(tracked.url)
        and extraction.wall is not Wall.CONSENT
    ):
        raise ScrapeError("The address now leads to the front page.")
    if extraction.wall is Wall.PAYWALL:
        raise ScrapeError(extraction.wall.value)
    if extraction.wall:
        return _from_feed(tracked, ScrapeError(extraction.wall.value))

    record = extraction.article
    if not certain and Window(plan.backfill_to).excludes(record.published):
        return Visit(State.TOO_OLD, record)
    record, note = with_further_pages(page, record, fetcher)
    if tracked.article:
        _check_replacement(tracked.article, record, page, tracked.url)
    comments = read_comments(page, fetcher, _options(plan))
    comments.notes += [note] if note else []
    return Visit(State.STORED, record, comments, found_at=page.url)


def _is_something_else(page: Page, extraction: Extraction) -> bool:
    # What is behind these walls cannot be known, and the user should hear of them.
    if extraction.wall in (Wall.CONSENT, Wall.BOT_CHECK, Wall.SHELL):
        return False
    return not is_article(page, extraction.article)


def _from_feed(tracked: TrackedPage, error: ScrapeError) -> Visit:
    """The whole text that the outlet put in its feed, where the page gives none."""
    if "text" not in tracked.listed:
        raise error
    title, byline, published = _listed(tracked)
    record = records.Article(
        url=tracked.url,
        title=title,
        text=tracked.listed["text"],
        byline=byline,
        published=published,
    )
    note = f"{error} The text is taken from the feed, without comments."
    return Visit(State.STORED, record, FetchResult(notes=[note]), text_is_from_feed=True)


def _listed(tracked: TrackedPage) -> Metadata:
    title, byline, published = (tracked.listed.get(name, "") for name in Metadata._fields)
    return Metadata(title, byline, best_time(parse_time(published)))


def _check_replacement(stored: Article, record: records.Article, page: Page, asked: str) -> None:
    """An error page, half a page or another article must not overwrite the stored one."""
    if len(record.text) < len(stored.text) and not page.is_whole:
        raise ScrapeError("The page was cut short, so the stored text is kept.", temporary=True)
    # Sites redirect a withdrawn article to one like it; a rewritten one stays where it was.
    is_elsewhere = url_key(page.url) not in (url_key(asked), url_key(stored.url))
    is_edit = not stored.text or shares_wording(stored.text, record.text)
    if not is_edit and (is_elsewhere or not _is_rewritten(stored, page)):
        raise ScrapeError(
            "The page no longer shows this article, so the stored text is kept.", temporary=True
        )


def _is_rewritten(stored: Article, page: Page) -> bool:
    if declares_article(page):
        return True
    shown = extract(page).article  # without the listing's title, which any page would be given
    # A title that other articles have too is the site's name, which error pages also carry.
    namesakes = stored.outlet.articles.filter(title=shown.title).exclude(pk=stored.pk)
    return shown.title == stored.title and is_article(page, shown) and not namesakes.exists()


def _options(plan: ScrapePlan) -> Options:
    selectors = Selectors(
        comment=plan.comment_selector,
        text=plan.text_selector,
        author=plan.author_selector,
        time=plan.time_selector,
        votes=plan.votes_selector,
        next_page=plan.next_page_selector,
    )
    return Options(
        disqus_key=settings.DISQUS_KEY,
        hacker_news=plan.hacker_news,
        selectors=selectors if selectors.comment else None,
        bluesky=plan.bluesky,
        coral_url=plan.coral_url,
        coral_token=plan.coral_token,
        openweb_token=plan.openweb_token,
    )


@transaction.atomic
def store_outcome(
    page_id: int, outcome: Visit | ScrapeError, started: datetime, report: ScrapeReport
) -> None:
    """Also counts the outcome in `report`."""
    # The outlet is locked before the page, in the order that storing and deleting take.
    Outlet.objects.select_for_update(no_key=True).filter(pk=report.outlet_id).first()
    page = TrackedPage.objects.select_for_update().filter(pk=page_id).first()
    if page is None or (page.state == State.STORED and page.article_id is None):
        return  # deleted meanwhile
    if page.visited_at and started < page.visited_at <= timezone.now():
        return  # another worker has stored a later visit
    page.visited_at = started
    if isinstance(outcome, ScrapeError):
        errors = [outcome]
        page.state = State.STORED if page.state == State.STORED else State.FAILED
    else:
        errors = outcome.comments.errors
        _store_visit(page, outcome, report)

    page.problem = " ".join(map(str, errors))
    if errors:
        report.failed += 1
        # A host's outage says nothing about this page, so it uses up none of its tries.
        page.failures = max(1, page.failures + (not isinstance(outcome, HostUnavailableError)))
        page.due_at = next_retry(page, started, temporary=any(e.temporary for e in errors))
    else:
        page.failures = 0
        page.due_at = next_revisit(page, started) if page.state == State.STORED else None
    page.save()
    report.finished_at = timezone.now()
    report.save()


def _store_visit(page: TrackedPage, visit: Visit, report: ScrapeReport) -> None:
    page.state = visit.state
    page.platforms = ", ".join(visit.comments.platforms)
    page.note = "\n".join(dict.fromkeys(visit.comments.notes))
    if visit.record.published:
        page.dated = as_moment(visit.record.published)
    if visit.state != State.STORED:
        return
    if not visit.text_is_from_feed:
        page.listed.pop("text", None)

    threads = tuple(visit.comments.threads)
    article, record = identify_page(page, replace(visit.record, threads=threads))
    if article:
        if has_moved(article, record, visit.found_at):
            move_article(article, record.url)
            page.url = article.url  # The redirect may not last. Listings still match by `key`.
        record = replace(
            record, id=article.source_id if article.has_own_id else "", url=article.url
        )
    stored = store_articles(report.outlet, [record])
    [page.article_id] = stored.article_ids
    if stored.texts_set_aside:
        note = "The page now shows only part of the article, so the stored text is kept."
        page.note = f"{page.note}\n{note}".strip()
    # One address for each article is revisited: the latest, since an earlier one may have moved.
    others = TrackedPage.objects.filter(article_id=page.article_id).exclude(pk=page.pk)
    others.update(state=State.VARIANT, due_at=None, problem="", note="", platforms="")

    report.new += stored.articles.new
    report.changed += stored.articles.changed
    report.known += stored.articles.known
    report.new_comments += stored.comments.new
    report.changed_comments += stored.comments.changed
    report.removed_comments += stored.comments.removed
