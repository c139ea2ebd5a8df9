"""Cutting a long corpus into periods, each with a graph of its own.

One graph of a year blurs a month's stories, and every new article would mean redoing all of it.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

FEWEST_ARTICLES = 300


def split_into_periods(days: Sequence[date], fewest: int = FEWEST_ARTICLES) -> list[list[int]]:
    """Positions in `days`, grouped into runs of calendar months with `fewest` articles or more.

    The newest months join the period before them until they have enough of their own, so new
    articles never move the bounds of earlier periods.
    """
    months = defaultdict(list)
    for position, day in enumerate(days):
        months[day.year, day.month].append(position)
    periods: list[list[int]] = []
    for month in sorted(months):
        if not periods or len(periods[-1]) >= fewest:
            periods.append([])
        periods[-1] += months[month]
    if len(periods) > 1 and len(periods[-1]) < fewest:
        periods[-2:] = [periods[-2] + periods[-1]]
    return periods
