"""The map of outlets, and the heat map of all their pairs."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil, floor
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import numpy as np
from django.utils.text import Truncator

from models_core.comparison import map_positions
from topicsite.analysis.comparison import OutletSize
from topicsite.analysis.scope import Group, outlet_groups
from topicsite.dashboard.common import charts
from topicsite.queries.comparison import COVERAGE, Comparison, Current
from topicsite.queries.pairs import Pair

NOT_ENOUGH = "not enough to compare"
# In units of the drawing: the width, the size of type and the stretch, for desks and phones.
_WIDE, _NARROW = (1000, 14, 1), (340, 12, 2.5)
_HEIGHTS = 320, 740
_NEEDLESS_IN_A_HOST = re.compile(r"^www\d*\.|\.com$")
_LONGEST_LABEL, _LETTER_WIDTH, _CAPITAL_WIDTH = 24, 0.52, 0.68
# A label is tried beside its dot first, then above and below, then further and further out.
_ANGLES = np.radians([0, 180, 90, 270, 35, 145, 215, 325, 65, 115, 245, 295])
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(6), (30, 1))
_REACHES = np.repeat(np.arange(30) * 9 + 3, len(_ANGLES))
_ALONG = np.linspace(0.2, 0.9, 5)[:, None]


class Drawing(NamedTuple):
    width: int
    height: int
    type_size: int
    labels: list[dict[str, Any]]


def outlet_map(
    source: Comparison, pairs: Sequence[Pair], url_of: Callable[[int], str]
) -> dict[str, Any]:
    """For compare/map.html. Every pair needs a score."""
    scored = {pk for pair in pairs for pk in pair.score[:2]}
    outlets = [each for each in source.compared if each.id in scored]
    place = {outlet.id: number for number, outlet in enumerate(outlets)}
    alike = np.zeros((len(outlets), len(outlets)))
    for first, second, value, *_ in (pair.score for pair in pairs):
        alike[place[first], place[second]] = alike[place[second], place[first]] = value
    points, fit = map_positions(alike)
    groups = _colouring_groups(source, scored)
    colours = {pk: charts.series_name(n) for n, group in enumerate(groups) for pk in group.outlets}
    plain = "series-other" if groups else charts.series_name(0)
    links = [
        {"outlet": each, "url": url_of(each.id), "colour": colours.get(each.id, plain)}
        for each in outlets
    ]
    drawings = _draw(points, outlets, *_WIDE), _draw(points[:, ::-1], outlets, *_NARROW)
    for drawing in drawings:
        for label, link in zip(drawing.labels, links, strict=True):
            label |= link
    ends = source.measure == COVERAGE and _ends(source, outlets, points[:, 0])
    return {"drawings": drawings, "fit": fit, "groups": groups, "ends": ends}


def _colouring_groups(source: Comparison, shown: set[int]) -> list[Group]:
    """The chosen groups, else all; but none if an outlet would need two colours."""
    if not isinstance(source, Current):
        return []
    groups = [g for g in source.scope.groups or outlet_groups() if shown.intersection(g.outlets)]
    members = [pk for group in groups for pk in group.outlets if pk in shown]
    return (
        groups if len(set(members)) == len(members) and len(groups) <= charts.SERIES_COUNT else []
    )


def _ends(source: Comparison, outlets: list[OutletSize], axis: np.ndarray) -> list[tuple[str, str]]:
    """For each end of the map's long axis: its outlet, and the topic that grows most towards it."""
    led, topics = source.topic_counts(), source.topics()
    shares = np.array([[led[each.id, pk] / each.articles for pk in topics] for each in outlets])
    slopes, names = axis @ shares, [topic.name for topic in topics.values()]
    if not names or not slopes.min() < 0 < slopes.max():
        return []
    return [(outlets[pick(axis)].name, names[pick(slopes)]) for pick in (np.argmin, np.argmax)]


def _draw(
    points: np.ndarray, outlets: list[OutletSize], width: int, type_size: int, stretch: float
) -> Drawing:
    """The vertical scale is at most `stretch` times the other. Crowded dots are labelled first."""
    margin, line = 3 * type_size, 1.25 * type_size
    room = np.array([width, max(_HEIGHTS[0], min(_HEIGHTS[1], 1.5 * line * len(outlets)))])
    extent = np.maximum(np.ptp(points, axis=0), 1e-9)
    fitting = (room - 2 * margin) / extent
    scale = np.minimum(fitting, fitting.min() * np.array([1, stretch]))
    # However flat the map is, there is a line for every label.
    size = np.array([width, max(extent[1] * scale[1], len(outlets) * line) + 2 * margin])
    dots = (points - points.min(axis=0) - extent / 2) * scale + size / 2
    radii = [type_size * (0.2 + 0.3 * (o.articles / outlets[0].articles) ** 0.5) for o in outlets]
    # Of each dot, and then of each label: its middle, and half its width and height.
    middles, halves = dots, np.repeat(radii, 2).reshape(-1, 2)
    leads, labels = np.empty((0, 2)), {}
    crowding = (1 / (line + np.linalg.norm(dots[:, None] - dots, axis=2))).sum(axis=1)
    for at in np.argsort(-crowding, stable=True):
        dot, radius, text = dots[at], radii[at], _short_name(outlets[at].name)
        half = np.array([sum(map(_letter_width, text)) * type_size, line]) / 2
        ends = dot + _DIRECTIONS * (radius + _REACHES[:, None])
        places = (ends + np.sign(_DIRECTIONS) * half).clip(half + 2, size - half - 2)
        ends = dot.clip(places - half, places + half)
        clashes = _overlaps(places, middles, halves + half)
        # Of the nearest free places, the one whose leader line crosses least and covers none.
        free = np.argsort(clashes, stable=True)[: len(_ANGLES)]
        lines = dot + (ends[free, None] - dot) * _ALONG
        crossed = _overlaps(lines.reshape(-1, 2), middles[len(dots) :], halves[len(dots) :])
        crossed = crossed.reshape(len(free), -1).sum(axis=1) + _overlaps(places[free], leads, half)
        lengths = np.linalg.norm(ends[free] - dot, axis=1) - radius
        best = free[choice := (1e4 * clashes[free] + 12 * crossed + lengths.round()).argmin()]
        middles, halves = np.vstack([middles, places[best]]), np.vstack([halves, half])
        leads = np.vstack([leads, lines[choice]])

        side = int(np.sign(_DIRECTIONS[best, 0]))
        figures = *dot, radius, *ends[best], *(places[best] - [side * half[0], 0])
        names = "x", "y", "radius", "end_x", "end_y", "text_x", "text_y"
        labels[at] = {name: round(float(v), 1) for name, v in zip(names, figures, strict=True)} | {
            "text": text,
            "anchor": ("middle", "start", "end")[side],
            "is_far": lengths[choice] > 5,
        }
    return Drawing(width, ceil(size[1]), type_size, [labels[at] for at in sorted(labels)])


def _overlaps(points: np.ndarray, middles: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """For each point, how many of those boxes it lies in."""
    across, down = (
        abs(points[:, [axis]] - middles[:, axis]) < halves[..., axis] for axis in (0, 1)
    )
    return (across & down).sum(axis=1)


def _short_name(name: str) -> str:
    return Truncator(_NEEDLESS_IN_A_HOST.sub("", name) or name).chars(_LONGEST_LABEL)


def _letter_width(letter: str) -> float:
    """In parts of the type size, on the generous side."""
    if east_asian_width(letter) in ("W", "F") or letter in "MWmw@%":
        return 1
    return _CAPITAL_WIDTH if letter.isupper() else _LETTER_WIDTH


def heat_map(pairs: Sequence[Pair], url_of: Callable[[int, int], str]) -> dict[str, Any]:
    """The outlets that are most like the rest come first."""
    cells: dict[OutletSize, dict[OutletSize, Pair]] = defaultdict(dict)
    for pair in pairs:
        cells[pair.first][pair.second] = cells[pair.second][pair.first] = pair
    outlets = sorted(cells, key=lambda o: (-sum(p.score.value or 0 for p in cells[o].values()), o))
    grid = [[cells[row].get(column) for column in outlets] for row in outlets]
    values = [pair.score.value for pair in pairs if pair.score.value is not None]
    names = [outlet.name for outlet in outlets]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [[pair and pair.score.value for pair in row] for row in grid],
        "text": [[_figure(pair) for pair in row] for row in grid],
        "customdata": [[_description(pair) if pair else "" for pair in row] for row in grid],
        "links": [[pair and url_of(*pair.score[:2]) for pair in row] for row in grid],
        "texttemplate": "%{text}",
        "textfont": {"size": 16 if len(outlets) <= 4 else 12},
        "hovertemplate": "%{customdata}<extra></extra>",
        "hoverongaps": False,
        "colorscale": charts.SEQUENTIAL,
        # Outlets share the big stories, so a scale from 0 to 1 would be all one shade.
        "zmin": floor(10 * min(values, default=0)) / 10,
        "zmax": ceil(10 * max(values, default=1)) / 10,
        "colorbar": {"thickness": 10, "len": 200, "lenmode": "pixels", "outlinewidth": 0},
        "showscale": len(outlets) > 6,
        "xgap": 2,
        "ygap": 2,
    }
    axis = {"type": "category", "showgrid": False, "tickfont": {"color": charts.INK}, "dtick": 1}
    axis |= {"ticks": ""}
    return charts.figure(
        [trace],
        narrow={"xaxis.tickangle": -90},
        height=max(340, 130 + 27 * len(outlets)),
        xaxis={**axis, "side": "top"},
        yaxis={**axis, "autorange": "reversed"},
    )


def _figure(pair: Pair | None) -> str:
    if pair is None or pair.score.value is None:
        return ""
    return "≈" if pair.differs is False else f"{pair.score.value:.2f}"


def _description(pair: Pair) -> str:
    first, second, score, differs = pair
    text = _figure(pair) or NOT_ENOUGH
    if differs is False:
        text = f"cannot be told apart ({score.low:.2f} or more)"
    elif score.low is not None:
        text += f" ({score.low:.2f} to {score.high:.2f})"
    sizes = (f"{outlet.name}: {outlet.articles:,} articles" for outlet in (first, second))
    return "\n".join([text, *sizes])
