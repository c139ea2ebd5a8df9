"""The pairs of articles worth comparing: a bounded number for each, whatever the corpus's size."""

import numpy as np
from scipy import sparse

NEIGHBOURS = 30
_LEADING_TERMS = 32
# An article meets this many of those that next lead with the same term. For a rare term that is
# all of them, however far off in time; for a common one, those of the same hours.
_MET_BY_TERM = 12
_PAIRS_AT_ONCE = 10_000


def candidate_pairs(tfidf: sparse.csr_array, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays of row numbers, the lower first. `days` is NaN for an undated article."""
    leading = strongest_in_rows(tfidf, _LEADING_TERMS).tocoo()
    order = np.lexsort((days[leading.row], leading.col))
    rows, terms, weights = leading.row[order], leading.col[order], leading.data[order]
    met = sparse.csr_array((len(days), len(days)), dtype=np.float32)
    for distance in range(1, _MET_BY_TERM + 1):
        one = np.flatnonzero(terms[:-distance] == terms[distance:])
        other = one + distance
        met += sparse.csr_array(
            (weights[one] * weights[other], (rows[one], rows[other])), met.shape
        )
    nearest = strongest_in_rows(met + met.T, NEIGHBOURS)
    pairs = sparse.triu(nearest + nearest.T, 1).tocoo()
    return pairs.row, pairs.col


def strongest_in_rows(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The `count` largest of each row's values, which are from zero to one."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    by_row_then_size = np.argsort(2.0 * rows - matrix.data)
    kept = by_row_then_size[np.arange(matrix.nnz) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def pair_products(
    vectors: sparse.csr_array | np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """The dot product of rows `first[i]` and `second[i]`, for each i."""
    products = np.zeros(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        products[some] = (vectors[first[some]] * vectors[second[some]]).sum(axis=1)
    return products
