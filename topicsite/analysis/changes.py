"""Which days' articles have changed, so that an analysis need not read the whole archive."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import BigIntegerField, Count, Sum
from django.db.models.functions import Cast

from topicsite.corpus.models import Article

_PRIME = 2**31 - 1


def day_digests(counter: str = "text_revision") -> dict[date, str]:
    """For each day that has articles, a short text that changes when they do.

    That is when one is added, deleted or moved, or changes its text, title, language, time or
    outlet. New comments and a new name for an outlet do not count. With "comment_count" as the
    counter, it follows the numbers of comments and not the texts.
    """
    pk, revision, outlet = (Cast(f, BigIntegerField()) for f in ("pk", counter, "outlet"))
    mixed = (pk * 48_271 + revision * 1_583_458_089 + outlet * 784_588_716) % _PRIME
    # Squared, or two changes could cancel out in the sum. An index on the day covers this.
    days = Article.objects.values_list("day").annotate(
        Count("pk"), total=Sum(mixed * mixed % _PRIME)
    )
    return {day: f"{count}-{total}" for day, count, total in days.order_by("day")}


def changed_days(now: Mapping[date, str], seen: Mapping[date, str]) -> list[date]:
    """Newest first, with the days that have lost their last article."""
    return sorted((day for day in {*now, *seen} if now.get(day) != seen.get(day)), reverse=True)


class Window(NamedTuple):
    """Some changed articles, among those that came just before and after them."""

    days: list[date]
    """The changed days that it is for, newest first."""
    is_last: bool
    """False while more windows are needed for a day that is too large for one."""
    core: list[int]
    articles: list[int]


def windows(days: Sequence[date], step: int, reach: int, margin: int) -> Iterator[Window]:
    """Covers changed days, given newest first, with at most `step` of their articles a window.

    A core has `reach` more articles on each side, and the whole window has `margin` more.
    """
    ids = Article.objects.order_by("-day", "-pk").values_list("pk", flat=True)
    while days:
        beyond = ids.filter(day__lte=days[0]).values_list("day", flat=True)[step:].first()
        run = [day for day in days if not beyond or day > beyond] or [days[0]]
        days = days[len(run) :]
        later = list(ids.filter(day__gt=run[0]).reverse()[:margin])[::-1]
        changed = list(ids.filter(day__range=(run[-1], run[0])))
        timeline = [*later, *changed, *ids.filter(day__lt=run[-1])[:margin]]
        stop = len(later) + len(changed)
        for start in range(len(later), stop, step) or [stop]:
            end = min(start + step, stop)
            core, whole = (timeline[max(start - more, 0) : end + more] for more in (reach, margin))
            yield Window(run, end == stop, core, whole)
