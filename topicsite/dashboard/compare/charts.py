"""The heat map of all pairs of outlets."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil, floor
from typing import Any

from topicsite.analysis.comparison import OutletSize
from topicsite.dashboard.common import charts
from topicsite.queries.pairs import Pair

NOT_ENOUGH = "not enough to compare"


def heat_map(pairs: Sequence[Pair], url_of: Callable[[Pair], str]) -> dict[str, Any]:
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
        "links": [[pair and url_of(pair) for pair in row] for row in grid],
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
    first, second, score = pair
    interval = "" if score.low is None else f" ({score.low:.2f} to {score.high:.2f})"
    sizes = (f"{outlet.name}: {outlet.articles:,} articles" for outlet in (first, second))
    return "\n".join([(_figure(pair) or NOT_ENOUGH) + interval, *sizes])
