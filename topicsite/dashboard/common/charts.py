"""Plotly figures in the site's style. static/js/charts.js draws them.

Figures are plain dictionaries in plotly's schema: its Python classes would spend longer checking
a figure than a page may take. Colours name tokens, which the browser resolves for its theme.
"""

import html
from collections.abc import Mapping, Sequence
from typing import Any

SERIES_COUNT = 8
INK, MUTED, RULE, PAPER = "var(--ink)", "var(--muted)", "var(--rule)", "var(--paper)"
HEAT, OTHER = "var(--heat)", "var(--series-other)"
SEQUENTIAL = [[0, "var(--scale-low)"], [1, "var(--scale-high)"]]
DIVERGING = [[0, "var(--scale-opposite)"], [0.5, "var(--scale-low)"], [1, "var(--scale-high)"]]

# Plotly reads every other string as markup.
_VERBATIM_KEYS = {"hovertemplate", "texttemplate", "links"}


def series_name(number: int) -> str:
    """The CSS class, and token, of a category's colour. Numbers count from 0 and wrap round."""
    return f"series-{number % SERIES_COUNT + 1}"


def series_colour(number: int) -> str:
    return f"var(--{series_name(number)})"


_AXIS = {
    "automargin": True,
    "fixedrange": True,
    "gridcolor": RULE,
    "linecolor": RULE,
    "zerolinecolor": "var(--edge)",
    "ticklabelstandoff": 6,
    "tickfont": {"color": MUTED},
    "title": {"font": {"color": MUTED, "size": 13}, "standoff": 10},
}
_STYLE = {
    "autotypenumbers": "strict",
    "colorway": [series_colour(number) for number in range(SERIES_COUNT)],
    "font": {"family": "'Source Sans 3', system-ui, sans-serif", "size": 13, "color": INK},
    "hoverlabel": {
        "align": "left",
        "bgcolor": "var(--surface)",
        "bordercolor": "var(--edge)",
        "font": {"family": "'Source Sans 3', system-ui, sans-serif", "color": INK},
        "namelength": -1,
    },
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "paper_bgcolor": "transparent",
    "plot_bgcolor": "transparent",
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
_TEMPLATE = {"layout": _STYLE, "data": {"heatmap": [{"textfont": {"color": INK, "size": 13}}]}}


def figure(
    traces: Sequence[Mapping[str, Any]],
    *,
    height: int = 360,
    narrow: Mapping[str, Any] | None = None,
    **layout: Any,
) -> dict[str, Any]:
    """A figure for the `{% chart %}` tag. All text stays text, and a newline breaks a line.

    Never put users' text in a `hovertemplate`: refer to it, as in `%{customdata[0]}`.
    A trace's `links`, shaped like its points, are followed on a click. `narrow` holds changes to
    the layout for phones, such as `{"xaxis.showticklabels": False}`.
    """
    return {
        "data": _as_text(traces),
        "layout": {"template": _TEMPLATE, "height": height, **_as_text(layout)},
        "narrow": _as_text(narrow),
    }


def _as_text(value: Any) -> Any:
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if isinstance(value, Mapping):
        return {
            key: item if key in _VERBATIM_KEYS else _as_text(item) for key, item in value.items()
        }
    if isinstance(value, float) and value != value:
        return None  # JSON has no NaN, and plotly draws null as a gap.
    return value
