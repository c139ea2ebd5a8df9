"""Days gathered into the steps of a chart."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple

_DAY_IN_MILLISECONDS = 86_400_000
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}


class Timeline(NamedTuple):
    start: date
    end: date
    step: str

    @classmethod
    def of(cls, start: date, end: date, most_steps: int) -> "Timeline":
        """With the finest step of which about `most_steps` cover the days."""
        days = (end - start).days + 1
        fitting = (step for step, length in _DAYS_IN.items() if days <= most_steps * length)
        return cls(start, end, next(fitting, "year"))

    def first_day(self, day: date) -> date:
        """Of the step that holds `day`, within the timeline."""
        first = {
            "day": day,
            "week": day - timedelta(day.weekday()),
            "month": day.replace(day=1),
            "year": day.replace(month=1, day=1),
        }
        return max(first[self.step], self.start)

    def last_day(self, day: date) -> date:
        first, room = self.first_day(day), (self.end - day).days
        ahead = (day + timedelta(days) for days in range(min(room + 1, _DAYS_IN[self.step])))
        return max(later for later in ahead if self.first_day(later) == first)

    def label(self, day: date) -> str:
        if self.step in ("month", "year"):
            return f"{day:%b} {day.year}" if self.step == "month" else str(day.year)
        year = f" {day.year}" if self.start.year != self.end.year else ""
        return f"{day.day} {day:%b}{year}"

    def bars(self, days: Collection[date]) -> dict[str, object]:
        """A trace of bars that each span the step starting on one of `days`."""
        lengths = [(self.last_day(day) - day).days + 1 for day in days]
        return {
            "type": "bar",
            "x": [day.isoformat() for day in days],
            "width": [0.85 * length * _DAY_IN_MILLISECONDS for length in lengths],
            "offset": -0.425 * _DAY_IN_MILLISECONDS,
        }

    def axis(self) -> dict[str, object]:
        """For a chart of dates, on which a few days would otherwise be marked in hours."""
        few_days = (self.end - self.start).days < 8
        return {"type": "date"} | (
            {"dtick": _DAY_IN_MILLISECONDS, "tickformat": "%e %b"} if few_days else {}
        )
