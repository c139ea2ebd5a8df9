"""Days gathered into the steps of a chart."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}


class Timeline(NamedTuple):
    """Calendar steps. The first and the last are cut short at `start` and `end`."""

    start: date
    end: date
    step: str

    @classmethod
    def of(cls, start: date, end: date, most_steps: int) -> "Timeline":
        """With the finest step of which about `most_steps` cover the days."""
        days = (end - start).days + 1
        fitting = (step for step, length in _DAYS_IN.items() if days <= most_steps * length)
        return cls(start, end, next(fitting, "year"))

    @property
    def length(self) -> int:
        """In steps, roughly."""
        return (self.end - self.start).days // _DAYS_IN[self.step] + 1

    def first_days(self) -> list[date]:
        """Of every step."""
        ahead = range(0, (self.end - self.start).days, min(_DAYS_IN[self.step], 28))
        return sorted(
            set(map(self.first_day, [*(self.start + timedelta(n) for n in ahead), self.end]))
        )

    def first_day(self, day: date) -> date:
        """Of the step that holds `day`."""
        if self.step == "week":
            day -= timedelta(day.weekday())
        elif self.step != "day":
            day = date(day.year, day.month if self.step == "month" else 1, 1)
        return max(day, self.start)

    def last_day(self, day: date) -> date:
        first, room = self.first_day(day), (self.end - day).days
        ahead = (day + timedelta(days) for days in range(min(room + 1, _DAYS_IN[self.step])))
        return max(later for later in ahead if self.first_day(later) == first)

    def label(self, day: date) -> str:
        if self.step in ("month", "year"):
            return f"{day:%b} {day.year}" if self.step == "month" else str(day.year)
        year = f" {day.year}" if self.start.year != self.end.year else ""
        return f"{day.day} {day:%b}{year}"

    def totals(self, counts: Iterable[tuple[date, int]]) -> Counter[date]:
        """Daily counts summed by each step's first day, in order. Empty steps are absent."""
        totals: Counter[date] = Counter()
        for day, count in sorted(counts):
            totals[self.first_day(day)] += count
        return totals


def even_totals(
    counts: Iterable[tuple[date, int]], start: date, end: date, most_steps: int = 31
) -> list[int]:
    """Daily counts summed in steps of equal length, for a sparkline, which has no axis.

    Steps are counted back from `end`: a last step that was cut short would look like a fall.
    """
    days = (end - start).days + 1
    length = math.ceil(days / most_steps)
    totals = [0] * math.ceil(days / length)
    for day, count in counts:
        totals[-1 - (end - day).days // length] += count
    return totals
