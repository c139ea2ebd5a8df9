"""Each user's last visit, from which the overview's digest starts."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError, transaction
from django.db.models import Max
from django.utils import timezone

from topicsite.analysis.models.linking import Verdict
from topicsite.digest.models import Visit
from topicsite.queries.digest import Moment
from topicsite.support.snapshot import busy_timeout

PAUSE = timedelta(hours=1)
"""Pages opened with less between them are one visit, so that a reload keeps its digest."""
LONGEST_ABSENCE = timedelta(days=7)


def last_visit(user: User) -> Moment | None:
    earlier = user.visits.order_by("-time")[:2]
    now = timezone.now()
    visit = next((each for each in earlier if each.time < now - PAUSE), None)
    return Moment(visit.time, visit.last_comment, visit.last_article) if visit else None


def seen_so_far() -> Moment:
    """Comments that still wait for their analysis have not been seen."""
    return Moment.now()._replace(comment=Verdict.objects.aggregate(last=Max("pk"))["last"] or 0)


def record_visit(user: User, seen: Moment) -> None:
    # A page does not wait for a busy database. At worst the next digest starts earlier.
    with suppress(OperationalError), busy_timeout(0.05), transaction.atomic():
        ended = user.visits.filter(time__lt=seen.time - PAUSE).order_by("-time")
        user.visits.exclude(pk__in=list(ended.values_list("pk", flat=True)[:1])).delete()
        Visit.objects.create(
            user=user, time=seen.time, last_comment=seen.comment, last_article=seen.article
        )
