"""Greedy set cover."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array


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
