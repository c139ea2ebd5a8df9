"""When outlets are scraped, articles are revisited, and a host may get its next request."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now
from django.utils.timezone import localdate

from topicsite.corpus.models import HostTurn, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.jobs.queue import CLOCK_SKEW

FOLLOWED_FOR = timedelta(days=30)
_SHORTEST_WAIT = timedelta(minutes=15)
_LONGEST_WAIT = timedelta(days=7)
_TRIES_IF_TEMPORARY = 10
_TRIES_IF_LASTING = 3
_POLL_SECONDS = 0.01
_ROUNDING_SECONDS = 0.1


def followed_outlets() -> QuerySet[Outlet]:
    """The outlets that are scraped, as against those that only came from files."""
    return Outlet.objects.filter(plan__isnull=False)


def outlets_due(now: datetime) -> QuerySet[Outlet]:
    latest = ScrapeReport.objects.whole().filter(outlet=OuterRef("pk")).values("finished_at")[:1]
    plans = ScrapePlan.objects.filter(interval_minutes__gt=0).annotate(last=Subquery(latest))
    due = [plan.pk for plan in plans if next_scrape(plan, plan.last, now) <= now]
    return Outlet.objects.filter(pk__in=due)


def next_scrape(plan: ScrapePlan, last: datetime | None, now: datetime) -> datetime:
    """A scrape that is under way or was stopped counts too, from its latest step."""
    return now if last is None or last > now + CLOCK_SKEW else last + plan.interval


def texts_due(now: datetime, job_id: int | None = None) -> QuerySet[TrackedPage]:
    return texts_to_retry(job_id).filter(due_at__lte=now)


def texts_to_retry(job_id: int | None = None) -> QuerySet[TrackedPage]:
    """Pages of imported articles that have no text yet, in outlets that are not scraped.

    It skips an outlet whose latest fetch, other than this job's, is under way or was stopped.
    """
    fetches = ScrapeReport.objects.filter(outlet=OuterRef("outlet"))
    latest = (fetches.exclude(job_id=job_id) if job_id else fetches).values("is_finished")[:1]
    pages = TrackedPage.objects.filter(outlet__plan=None, article__text="")
    return pages.alias(is_idle=Subquery(latest)).filter(Q(is_idle=True) | Q(is_idle__isnull=True))


@transaction.atomic
def reset_future_dates(outlet: Outlet, now: datetime) -> None:
    """Resets dates written while the clock ran ahead, which would otherwise stall scraping."""
    ahead = now + CLOCK_SKEW
    outlet.reports.filter(finished_at__gt=ahead).update(started_at=now, finished_at=now)
    outlet.listings.filter(read_at__gt=ahead).update(read_at=None)
    outlet.pages.filter(visited_at__gt=ahead).update(visited_at=None, due_at=now)
    outlet.pages.filter(state=TrackedPage.State.WAITING, due_at__gt=ahead).update(due_at=now)
    ScrapePlan.objects.filter(outlet=outlet, backfill_to__gt=localdate(now)).update(
        backfill_to=None
    )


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


class DatabaseRateLimiter:
    """A `RateLimiter` shared by all workers. It reads the database's clock: theirs may differ."""

    def acquire(self, host: str, gap: float) -> float:
        turn = HostTurn.objects.filter(host=host)
        row = turn.annotate(now=Now()).first()
        if row is None:
            _create_row(host)
        elif (wait := (row.opens_at - row.now).total_seconds()) > 0:
            if wait > row.seconds + _ROUNDING_SECONDS:  # The clock has been set back since.
                turn.filter(seconds=row.seconds).update(**_blocked_for(row.seconds))
            return max(min(wait, row.seconds), _POLL_SECONDS)
        # One statement, so that of several workers that saw the host open only one gets it.
        taken = turn.filter(opens_at__lte=Now()).update(**_blocked_for(gap))
        return 0 if taken else _POLL_SECONDS

    def block(self, host: str, seconds: float) -> None:
        _create_row(host)
        blocked = _blocked_for(seconds)
        HostTurn.objects.filter(host=host, opens_at__lt=blocked["opens_at"]).update(**blocked)


def _blocked_for(seconds: float) -> dict[str, object]:
    return {"opens_at": Now() + timedelta(seconds=seconds), "seconds": seconds}


def _create_row(host: str) -> None:
    HostTurn.objects.bulk_create([HostTurn(host=host, opens_at=Now())], ignore_conflicts=True)
