"""Each user's last visit, from which the overview's digest starts."""

from contextlib import suppress
from datetime import timedelta
from operator import or_

from django.contrib.auth.models import User
from django.db import OperationalError, transaction
from django.db.models import Min
from django.utils import timezone

from topicsite.analysis.linking.due import changed
from topicsite.corpus.models import Article, Comment
from topicsite.digest.models import Visit
from topicsite.queries.digest import OPEN_FOR, Moment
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
    now = Moment.now()
    recent = Article.objects.filter(day__gte=(now.time - OPEN_FOR).date(), comment_count__gt=0)
    # Articles are analysed newest first, and not in the order of their comments' keys.
    waiting = Comment.objects.filter(article__in=changed(recent.values_list("pk", flat=True)))
    waiting = waiting.filter(or_(*now._replace(comment=0).new_comments()), verdict=None)
    first = waiting.exclude(text="").aggregate(first=Min("pk"))["first"]
    return now._replace(comment=first - 1) if first else now


def record_visit(user: User, seen: Moment) -> None:
    # A page does not wait for a busy database. At worst the next digest starts earlier.
    with suppress(OperationalError), busy_timeout(0.05), transaction.atomic():
        ended = user.visits.filter(time__lt=seen.time - PAUSE).order_by("-time")
        user.visits.exclude(pk__in=list(ended.values_list("pk", flat=True)[:1])).delete()
        Visit.objects.create(
            user=user, time=seen.time, last_comment=seen.comment, last_article=seen.article
        )
