"""When outlets are scraped and their articles revisited."""

from datetime import datetime, timedelta

from django.db.models import Max, QuerySet

from topicsite.corpus.models import Outlet, TrackedPage

FOLLOWED_FOR = timedelta(days=30)
_SHORTEST_WAIT = timedelta(minutes=15)
_LONGEST_WAIT = timedelta(days=7)
_TRIES_IF_TEMPORARY = 10
_TRIES_IF_LASTING = 3


def followed_outlets() -> QuerySet[Outlet]:
    """The outlets that are scraped, as against those that only came from files."""
    return Outlet.objects.filter(plan__isnull=False)


def outlets_due(now: datetime) -> QuerySet[Outlet]:
    scheduled = followed_outlets().filter(plan__interval_minutes__gt=0)
    rows = scheduled.annotate(last=Max("reports__finished_at"))
    due = [
        pk
        for pk, minutes, last in rows.values_list("pk", "plan__interval_minutes", "last")
        if last is None or now - last >= timedelta(minutes=minutes)
    ]
    return Outlet.objects.filter(pk__in=due)


def next_revisit(page: TrackedPage, now: datetime) -> datetime | None:
    """Comments come quickly, then trickle: wait a quarter of the article's age."""
    age = now - page.dated
    return None if age > FOLLOWED_FOR else now + min(max(age / 4, _SHORTEST_WAIT), _LONGEST_WAIT)


def next_retry(page: TrackedPage, now: datetime, *, temporary: bool) -> datetime | None:
    """An outage is tried again soon and ever less often; a refusal daily, and not for long."""
    revisit = next_revisit(page, now) if page.article_id else None
    if page.failures >= (_TRIES_IF_TEMPORARY if temporary else _TRIES_IF_LASTING):
        return revisit
    retry = now + (_SHORTEST_WAIT * 2 ** (page.failures - 1) if temporary else timedelta(days=1))
    return min(retry, revisit or retry)
