"""Which days' articles have changed, so that an analysis need not read the whole archive."""

from collections.abc import Mapping
from datetime import date

from django.db.models import BigIntegerField, Count, Sum
from django.db.models.functions import Cast

from topicsite.corpus.models import Article

_PRIME = 2**31 - 1


def day_digests() -> dict[date, str]:
    """For each day that has articles, a short text that changes when they do.

    That is when one is added, deleted or moved, or changes its text, title, language, time or
    outlet. New comments and a new name for an outlet do not count.
    """
    pk, revision, outlet = (Cast(f, BigIntegerField()) for f in ("pk", "text_revision", "outlet"))
    mixed = (pk * 48_271 + revision * 1_583_458_089 + outlet * 784_588_716) % _PRIME
    # Squared, or two changes could cancel out in the sum. The index `article_changes` covers this.
    days = Article.objects.values_list("day").annotate(
        Count("pk"), total=Sum(mixed * mixed % _PRIME)
    )
    return {day: f"{count}-{total}" for day, count, total in days.order_by("day")}


def changed_days(now: Mapping[date, str], seen: Mapping[date, str]) -> list[date]:
    """Newest first, with the days that have lost their last article."""
    return sorted((day for day in {*now, *seen} if now.get(day) != seen.get(day)), reverse=True)
