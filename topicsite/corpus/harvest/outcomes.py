"""Storing what came of a visit, in one transaction with the page's next date."""

from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from scraping.discovery.entries import as_moment
from scraping.errors import HostUnavailableError, ScrapeError
from topicsite.corpus.harvest.schedule import next_retry, next_revisit
from topicsite.corpus.harvest.visits import Visit
from topicsite.corpus.identity.articles import identify_page
from topicsite.corpus.models import Outlet, ScrapeReport, TrackedPage
from topicsite.corpus.storing.articles import store_articles

State = TrackedPage.State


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
        return  # another worker has a newer reading, which this one must not undo
    page.visited_at = started
    if isinstance(outcome, ScrapeError):
        errors = [outcome]
        page.state = State.STORED if page.state == State.STORED else State.FAILED
    else:
        errors = outcome.reading.errors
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
    page.platforms = ", ".join(visit.reading.platforms)
    page.note = "\n".join(dict.fromkeys(visit.reading.notes))
    if visit.record.published:
        page.dated = as_moment(visit.record.published)
    if visit.state != State.STORED:
        return
    if not visit.text_is_from_feed:
        page.listed.pop("text", None)

    record = replace(identify_page(page, visit.record), threads=tuple(visit.reading.threads))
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
