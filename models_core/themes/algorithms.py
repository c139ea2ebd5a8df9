"""What several models use: cluster membership, nearest neighbours and greedy set cover."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

# Similarities are worked out this many at a time, which bounds memory at any size.
_BLOCK_CELLS = 2_000_000


def membership(labels: np.ndarray, clusters: int) -> csr_array:
    """(clusters, points), so that `membership @ points` sums each cluster. -1 is in none."""
    members = np.flatnonzero(labels >= 0)
    ones = np.ones(len(members), np.float32)
    return csr_array((ones, (labels[members], members)), shape=(clusters, len(labels)))


def nearest(
    similarities: Callable[[slice], np.ndarray], shape: tuple[int, int], count: int, threads: int
) -> csr_array:
    """Each row's `count` highest similarities, where above zero, without the dense matrix.

    `similarities(rows)` gives those rows of a matrix of the given shape.
    """
    height, width = shape
    count = min(count, width)
    columns = np.empty((height, count), np.int32)
    values = np.empty((height, count), np.float32)
    step = max(1, _BLOCK_CELLS // width)

    def fill(first: int) -> None:
        rows = slice(first, first + step)
        block = similarities(rows)
        columns[rows] = np.argpartition(block, -count, axis=1)[:, -count:]
        values[rows] = np.take_along_axis(block, columns[rows], axis=1)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, height, step)))
    starts = np.arange(height + 1) * count
    graph = csr_array((values.clip(0).ravel(), columns.ravel(), starts), shape=shape)
    graph.eliminate_zeros()
    return graph


def greedy_cover(
    covers: csr_array, slack: float = 0.0, weights: np.ndarray | float = 1.0
) -> Iterator[int]:
    """Words, in the order chosen, until all but the share `slack` (δ) of the texts are covered.

    `covers` is (texts, words), one where the word covers the text. Each round takes the word that
    covers most of the remaining texts, times its weight, and every word tied with it.
    """
    by_word = covers.T.tocsr()
    uncovered = np.ones(covers.shape[0], np.float32)
    while uncovered.sum() > slack * len(uncovered):
        gains = by_word @ uncovered * weights
        if gains.max(initial=0) <= 0:
            return
        best = np.flatnonzero(gains == gains.max())
        yield from best.tolist()
        uncovered[by_word[best].indices] = 0
