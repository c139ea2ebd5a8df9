"""A topic's history as figures."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from django.urls import reverse

from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.dashboard.common import charts
from topicsite.dashboard.templatetags.formatting import fine_percent
from topicsite.queries.topics import Proportion, Series

_ROW_HEIGHT = 28


def share_over_time(topic: Topic, series: Series, scope: Scope) -> dict[str, Any]:
    timeline, steps = series.timeline, series.steps
    page = reverse("topics:detail", args=[topic.pk])
    bars = {
        **charts.time_bars(timeline, steps),
        "y": [step.share for step in steps.values()],
        "customdata": [f"{timeline.label(day)}\n{_counts(steps[day])}" for day in steps],
        "hovertemplate": "%{customdata}<extra></extra>",
        "marker": {"color": charts.series_colour(topic.colour)},
        "links": [
            f"{page}?{replace(scope, start=day, end=timeline.last_day(day)).query}#articles"
            for day in steps
        ],
    }
    return charts.figure(
        [bars],
        height=220,
        xaxis=charts.time_axis(timeline),
        yaxis={"tickformat": ".2~%", "rangemode": "tozero"},
    )


def share_by_outlet(topic: Topic, outlets: Sequence[Series], scope: Scope) -> dict[str, Any]:
    timeline = outlets[0].timeline
    days = sorted({day for outlet in outlets for day in outlet.steps})
    spans = [(day, timeline.last_day(day)) for day in days]
    page = reverse("topics:detail", args=[topic.pk])
    grid = [[outlet.steps.get(day) for day in days] for outlet in outlets]

    def link(outlet: Series, start: date, end: date) -> str:
        cell = replace(scope, outlets=(outlet.outlet_id or 0,), start=start, end=end)
        return f"{page}?{cell.query}#articles"

    cells = {
        "type": "heatmap",
        "x": [timeline.label(day) for day in days],
        "y": [outlet.name for outlet in outlets],
        "z": [[step.share if step else None for step in row] for row in grid],
        "customdata": [[_counts(step) if step else "" for step in row] for row in grid],
        "text": [[f"{t.articles}/{t.of_articles}" if t else "" for t in row] for row in grid],
        "texttemplate": "%{text}" if len(days) <= 16 else "",
        "hovertemplate": "%{y}, %{x}<br>%{customdata}<extra></extra>",
        "hoverongaps": False,
        "colorscale": charts.SEQUENTIAL,
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "links": [[link(outlet, *span) for span in spans] for outlet in outlets],
    }
    return charts.figure(
        [cells],
        height=50 + _ROW_HEIGHT * len(outlets),
        xaxis={"type": "category", "side": "top", "showgrid": False, "ticks": ""},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False, "ticks": ""},
    )


def _counts(step: Proportion) -> str:
    return f"{step.articles:,} of {step.of_articles:,} articles ({fine_percent(step.share)})"
