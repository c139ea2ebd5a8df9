"""Places for a graph's labels, so that topics stand apart and no two labels overlap.

A force layout of the whole graph heaps its labels on each other. Here forces only say which topics
and which words should be near: topics then take cells of a grid, and labels the nearest free room.
"""

import math
from collections.abc import Sequence

import networkx
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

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
