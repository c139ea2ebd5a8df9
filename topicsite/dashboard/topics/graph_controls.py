"""The word graph's menus, and the settings that they stand for."""

from dataclasses import replace
from typing import NamedTuple

from django.http import QueryDict

from models_core.wordgraph.settings import Settings
from topicsite.dashboard.common import parameters

# Raw weights link nearly every pair of words; more than this would keep a reader waiting.
RAW_NODES = 500


class Control(NamedTuple):
    name: str
    label: str
    options: dict[str, str]
    value: str
    method: str = ""
    """The one clustering that it applies to, if any."""


def _numbers(*values: float) -> dict[str, str]:
    return {str(value): str(value) for value in values}


_CONTROLS = (
    Control(
        "nodes",
        "Nodes",
        {"words": "All words", "names": "Names (non-dictionary)", "phrases": "Noun phrases"},
        "words",
    ),
    Control(
        "edges",
        "Edges",
        {"articles": "Articles in common", "window": "Sentence window"},
        "articles",
    ),
    Control(
        "weights", "Weights", {"association": "Association", "raw": "Raw counts"}, "association"
    ),
    Control(
        "method",
        "Clustering",
        {"leiden": "Leiden", "louvain": "Louvain", "cpm": "Clique percolation"},
        "leiden",
    ),
    Control(
        "resolution",
        "Grain",
        {"0.5": "Broad", "": "Usual", "3": "Fine", "6": "Finest"},
        "",
        "leiden",
    ),
    Control("level", "Level", {"0": "0 (finest)", **_numbers(1, 2), "": "Coarsest"}, "", "louvain"),
    Control("k", "Clique size", _numbers(*range(3, 13)), str(Settings.clique_size), "cpm"),
    Control("intensity", "Intensity", _numbers(0, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10), "0", "cpm"),
)


def controls(query: QueryDict) -> list[Control]:
    return [
        control._replace(
            value=parameters.choice(query, control.name, control.options, control.value)
        )
        for control in _CONTROLS
    ]


def settings_from(query: QueryDict, base: Settings) -> Settings:
    chosen = {control.name: control.value for control in controls(query)}
    method, resolution, level = chosen["method"], chosen["resolution"], chosen["level"]
    return replace(
        base,
        nodes=chosen["nodes"],
        edges=chosen["edges"],
        weights=chosen["weights"],
        max_nodes=RAW_NODES if chosen["weights"] == "raw" else None,
        method=method,
        resolution=float(resolution) if resolution and method == "leiden" else None,
        level=int(level) if level else None,
        clique_size=int(chosen["k"]),
        intensity=float(chosen["intensity"]),
    )
