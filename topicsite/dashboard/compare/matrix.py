"""All pairs of outlets: ranked, as rows to download, and as a heat map."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor
from typing import Any, NamedTuple

from topicsite.dashboard.common import charts
from topicsite.dashboard.compare.facts import OutletSize, Score, Source
from topicsite.support.tables import Row

COLUMNS = [
    *("outlet", "articles", "other_outlet", "other_articles"),
    *("measure", "similarity", "low", "high", "from", "to"),
]
NOT_ENOUGH = "not enough to compare"


class Pair(NamedTuple):
    first: OutletSize
    second: OutletSize
    score: Score
    url: str


def ranked_pairs(source: Source, most_alike_first: bool = False) -> list[Pair]:
    outlets = {outlet.id: outlet for outlet in source.compared}
    if len(outlets) < 2:
        return []
    # Reversing an address for each of 435 pairs would take longer than the rest of the page.
    before, after = source.url("pair", 0, 0).rsplit("/0/0/", 1)
    pairs = [
        Pair(outlets[s.first], outlets[s.second], s, f"{before}/{s.first}/{s.second}/{after}")
        for s in source.scores(source.measure, outlets)
    ]
    sign = -1 if most_alike_first else 1
    return sorted(pairs, key=lambda p: (p.score.value is None, sign * (p.score.value or 0)))


def rivals(pairs: Sequence[Pair]) -> int:
    """How many other pairs have an interval that overlaps the first pair's."""
    _, _, _, low, high = pairs[0].score
    if low is None or high is None:
        return 0
    others = (pair.score for pair in pairs[1:])
    return sum(s.low is not None and s.low <= high and (s.high or 0) >= low for s in others)


def rows(source: Source, pairs: Iterable[Pair]) -> Iterator[Row]:
    for first, second, score, _ in pairs:
        figures = (None if figure is None else round(figure, 4) for figure in score[2:])
        outlets = first.name, first.articles, second.name, second.articles
        values = *outlets, source.measure_name, *figures, source.start, source.end
        yield dict(zip(COLUMNS, values, strict=True))


def heat_map(pairs: Sequence[Pair]) -> dict[str, Any]:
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
        "links": [[pair and pair.url for pair in row] for row in grid],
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
    return "" if pair is None or pair.score.value is None else f"{pair.score.value:.2f}"


def _description(pair: Pair) -> str:
    first, second, score, _ = pair
    interval = "" if score.low is None else f" ({score.low:.2f} to {score.high:.2f})"
    sizes = (f"{outlet.name}: {outlet.articles:,} articles" for outlet in (first, second))
    return "\n".join([(_figure(pair) or NOT_ENOUGH) + interval, *sizes])
