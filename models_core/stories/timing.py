"""Which of a story's articles came first, claiming no more precision than their sources gave."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple


class Publication(NamedTuple):
    day: date
    """In the source's own zone, so that it compares with other sources' bare dates."""
    moment: datetime | None
    """None if only the date is known."""

    @classmethod
    def of(cls, published: date | datetime) -> "Publication":
        if not isinstance(published, datetime):
            return cls(published, None)
        if published.tzinfo:
            return cls(published.date(), published)
        # Midnight without a zone is how many sources write a date.
        is_date = published.time() == time()
        return cls(published.date(), None if is_date else published.replace(tzinfo=UTC))


def earliest(publications: Collection[Publication]) -> set[Publication]:
    """Those that no other is known to precede. A bare date ties with everything on that day."""
    first_day = min((day for day, _ in publications), default=None)
    first_moment = min((moment for _, moment in publications if moment), default=None)
    first_bare = min((day for day, moment in publications if not moment), default=date.max)
    return {
        Publication(day, moment)
        for day, moment in publications
        if (moment == first_moment and day <= first_bare if moment else day == first_day)
    }


def delay(later: Publication, firsts: Collection[Publication]) -> timedelta | int:
    """The time since the first or, if only a date is known of either, the calendar days."""
    moments = [moment for _, moment in firsts if moment]
    if later.moment and len(moments) == len(firsts):
        return later.moment - min(moments)
    return (later.day - min(day for day, _ in firsts)).days
