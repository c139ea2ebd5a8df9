"""A word graph to look at: places for its labels, or GraphML for Gephi and Cytoscape.

A force layout of the whole graph heaps its labels on each other. Here forces only say which topics
and which words should be near: topics then take cells of a grid, and labels the nearest free room.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import networkx
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from models_core.wordgraph.topics import Topics

_CELL = np.array([290, 215])
_COLUMNS = 4
_FULLEST = 0.25  # The share of a cell that its labels may cover.
_MARGIN, _GAP, _STEP = 12, 5, 6


def lay_out(
    adjacency: sparse.csr_array, topics: Sequence[int], sizes: Sequence[tuple[float, float]]
) -> tuple[list[tuple[int, int]], int, int]:
    """The middle of each label's left side, and the picture's width and height.

    `topics` numbers each node's topic from 0, and `sizes` gives its label's width and height.
    Earlier nodes have the first choice of place.
    """
    topic, size = np.array(topics), np.array(sizes, float)
    member = sparse.csr_array((np.ones(len(topic)), (np.arange(len(topic)), topic)))
    # Long labels, such as phrases, get larger cells in fewer columns.
    scale = max(1, (size.prod(axis=1).sum() / member.shape[1] / _CELL.prod() / _FULLEST) ** 0.5)
    cell = _CELL * scale
    centres = cell * _cells(member.T @ adjacency @ member, max(1, round(_COLUMNS / scale)))
    offsets = np.mgrid[-cell[0] : cell[0] : _STEP, -cell[1] : cell[1] : _STEP].reshape(2, -1).T

    place = np.full_like(size, np.inf)
    for number, centre in enumerate(centres):
        nodes = np.flatnonzero(topic == number)
        wanted = centre + _forces(adjacency[nodes][:, nodes]) * cell * 0.36
        room = centre + offsets
        for node, target in zip(nodes, wanted, strict=True):
            nearest = room[np.argsort(((room - target) ** 2).sum(axis=1), kind="stable")]
            near = (abs(place - centre) < 2 * cell).all(axis=1)
            place[node] = _first_free(nearest, size[node], place[near], size[near])

    corner = (place - size / 2).min(axis=0) - _MARGIN
    width, height = ((place + size / 2).max(axis=0) + _MARGIN - corner).astype(int).tolist()
    left = (place - corner - size * [0.5, 0]).astype(int)
    return [(x, y) for x, y in left.tolist()], width, height


def _cells(between_topics: sparse.csr_array, most_columns: int) -> np.ndarray:
    count = between_topics.shape[0]
    columns = min(most_columns, math.ceil(count**0.5))
    row, column = np.divmod(np.arange(count), columns)
    cells = np.column_stack([column, row + 0.3 * (column % 2)])
    wanted = (_forces(between_topics.sqrt()) + 1) / 2 * cells.max(axis=0)
    _, chosen = linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))
    return cells[chosen]


def _forces(adjacency: sparse.csr_array) -> np.ndarray:
    """(nodes, 2), from -1 to 1."""
    weights = adjacency.toarray().astype(float)
    np.fill_diagonal(weights, 0)
    # A weak pull between all nodes keeps unlinked ones from flying off.
    graph = networkx.from_numpy_array(weights / max(weights.max(), 1e-9) + 0.05)
    return np.array(list(networkx.spring_layout(graph, seed=0).values()))


def _first_free(
    candidates: np.ndarray, size: np.ndarray, places: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    needed = (size + sizes) / 2 + _GAP
    for some in np.array_split(candidates, len(candidates) // 100):
        free = (abs(some[:, None] - places) >= needed).any(axis=2).all(axis=1)
        if free.any():
            return some[free.argmax()]
    return candidates[0]


def topics_graphml(found: Topics) -> str:
    """The whole graph. Topics count from 1; a node in several names the first as its `topic`."""
    graph = found.graph
    nodes: list[dict[str, str | int | float]] = [
        {"label": label, "term": term}
        for label, term in zip(graph.labels, graph.terms, strict=True)
    ]
    for number, topic in enumerate(found.topics, 1):
        for node, rank in zip(topic.nodes, topic.ranks.tolist(), strict=True):
            nodes[node].setdefault("topic", number)
            nodes[node].setdefault("pagerank", rank)
            nodes[node]["all_topics"] = f"{nodes[node].get('all_topics', '')} {number}".strip()
    links = sparse.triu(graph.adjacency)
    edges = zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True)
    return to_graphml(nodes, edges)


def to_graphml(
    nodes: Iterable[Mapping[str, str | int | float]], edges: Iterable[tuple[int, int, float]]
) -> str:
    """`nodes` are each node's attributes; `edges` join their positions, with a weight."""
    graph = networkx.Graph()
    graph.add_nodes_from(enumerate(map(dict, nodes)))
    graph.add_weighted_edges_from(edges)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *networkx.generate_graphml(graph)])
