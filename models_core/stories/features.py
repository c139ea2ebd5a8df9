"""The pairs of articles worth comparing, and the features that say "same event" of a pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from models_core.stories.index import TfidfIndex
from models_core.stories.terms import TermWeights
from models_core.text.tfidf import unit_rows

_DAYS = 2.0
_UNDATED_CLOSENESS = 0.5
_FEW_ARTICLES = 100
# How much the encoder and the dates count, beside words, in finding an article's neighbours.
_ENCODER_WEIGHT = 0.5
_TIME_WEIGHT = 0.3
_SHARPNESS = 10
# A floor on an article's best similarity, or in a small corpus any two articles would pair up.
_LEAST_NEAREST = 0.85

NEIGHBOURS = 30
_LEADING_TERMS = 32
# Under each leading term, an article is paired with this many that follow it in time. For a rare
# term that is all of them, however far off; for a common one, those of the same hours.
_POSTINGS_WINDOW = 12
_PAIRS_AT_ONCE = 10_000


class Articles(NamedTuple):
    """Articles in one language."""

    terms: Sequence[TermWeights]
    days: np.ndarray  # float (articles,): the time of publication in days, or NaN
    vectors: np.ndarray | None = None  # (articles, dimensions) from the encoder, of unit length


class PairFeatures(NamedTuple):
    first: np.ndarray  # (pairs,)
    second: np.ndarray  # (pairs,)
    features: np.ndarray  # (pairs, 4): see `pair_features`


def pair_features(articles: Articles, index: TfidfIndex) -> PairFeatures:
    """For each candidate pair: TF-IDF cosine, same days, shared neighbours, articles between."""
    first, second = _candidate_pairs(index.matrix, articles.days)
    words = np.sqrt(_pair_products(index.matrix, first, second))
    # One for a day or so, then zero. That does not forbid: follow-ups come late, and dates err.
    apart = (articles.days[first] - articles.days[second]) / _DAYS
    same_days = np.nan_to_num(np.exp(-(apart**4)), nan=_UNDATED_CLOSENESS)
    vectors = articles.vectors
    semantic = words if vectors is None else _pair_products(vectors, first, second)
    similarity = words + _ENCODER_WEIGHT * semantic + _TIME_WEIGHT * same_days
    shared = _shared_neighbours(index.size, first, second, similarity)
    between = _articles_between(articles.days, first, second)
    return PairFeatures(first, second, np.column_stack([words, same_days, shared, between]))


def _articles_between(days: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much else was published between two articles that are days apart, on a log scale.

    The more there was, the likelier it is that they are alike by chance. Days alone would not
    tell: a month is long in a daily harvest, and nothing in a thin archive.
    """
    timeline = np.sort(days)
    earlier, later = np.minimum(days[first], days[second]), np.maximum(days[first], days[second])
    count = np.searchsorted(timeline, later) - np.searchsorted(timeline, earlier + _DAYS)
    return np.log1p((np.maximum(count, 0) / _FEW_ARTICLES) ** 2)


def _shared_neighbours(
    size: int, first: np.ndarray, second: np.ndarray, similarity: np.ndarray
) -> np.ndarray:
    """How far the two articles have the same nearest neighbours, each other included.

    Similarity is relative to each article's nearest. So the bar is high in a running affair
    that makes news every day, and low for a subject that came up once.
    """
    rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
    similarity, nearest = np.tile(similarity, 2), np.full(size, _LEAST_NEAREST)
    np.maximum.at(nearest, rows, similarity)
    weights = np.exp(_SHARPNESS * (similarity - nearest[rows]))
    affinity = sparse.csr_array((weights, (rows, columns)), (size, size)) + sparse.eye_array(size)
    return _pair_products(unit_rows(affinity), first, second)


def _candidate_pairs(tfidf: sparse.csr_array, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays of row numbers, the lower first: a bounded number of pairs for each article."""
    leading = _top_k_in_rows(tfidf, _LEADING_TERMS).tocoo()
    order = np.lexsort((days[leading.row], leading.col))
    rows, terms, weights = leading.row[order], leading.col[order], leading.data[order]
    overlap = sparse.csr_array((len(days), len(days)), dtype=np.float32)
    for distance in range(1, _POSTINGS_WINDOW + 1):
        one = np.flatnonzero(terms[:-distance] == terms[distance:])
        other = one + distance
        overlap += sparse.csr_array(
            (weights[one] * weights[other], (rows[one], rows[other])), overlap.shape
        )
    nearest = _top_k_in_rows(overlap + overlap.T, NEIGHBOURS)
    pairs = sparse.triu(nearest + nearest.T, 1).tocoo()
    return pairs.row, pairs.col


def _top_k_in_rows(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The `count` largest of each row's values, which are from zero to one."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    by_row_then_size = np.argsort(2.0 * rows - matrix.data)
    kept = by_row_then_size[np.arange(matrix.nnz) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def _pair_products(
    vectors: sparse.csr_array | np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """The dot product of rows `first[i]` and `second[i]`, for each i."""
    products = np.zeros(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        products[some] = (vectors[first[some]] * vectors[second[some]]).sum(axis=1)
    return products
