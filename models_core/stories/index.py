"""A TF-IDF index of articles, and the ranking of them by how well a short text fits."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models_core.stories.terms import TermWeights
from models_core.text.tfidf import idf, tfidf

_ENCODER_SHARE = 0.3
# One unrelated article in a hundred reaches each of these.
_LEAST_SCORE = 0.14
_LEAST_TFIDF_COSINE = 0.06
_LEAST_ENCODER_COSINE = 0.36


class TfidfIndex:
    """TF-IDF vectors of unit length for the terms of some articles."""

    # As if there were this many more articles, so that in a small corpus shared terms still count.
    UNSEEN_ARTICLES = 100

    def __init__(self, terms: Sequence[TermWeights]) -> None:
        self.size = len(terms)
        keys = np.concatenate([np.zeros(0, np.uint32), *(each.keys for each in terms)])
        weights = np.concatenate([np.zeros(0, np.float32), *(each.weights for each in terms)])
        self._keys, self._frequency = np.unique(keys, return_counts=True)
        columns = np.searchsorted(self._keys, keys).astype(np.int32)
        starts = np.cumsum([0, *(len(each.keys) for each in terms)], dtype=np.int32)
        tf = sparse.csr_array((weights, columns, starts), (self.size, len(self._keys)))
        self.matrix = tfidf(tf, self.idf_of(self._keys))

    def frequency_of(self, keys: np.ndarray) -> np.ndarray:
        """In how many of the articles each term is."""
        at = np.searchsorted(self._keys, keys)
        known = at < np.searchsorted(self._keys, keys, "right")
        frequency = np.zeros(len(keys))
        frequency[known] = self._frequency[at[known]]
        return frequency

    def idf_of(self, keys: np.ndarray) -> np.ndarray:
        return idf(self.frequency_of(keys), self.size, self.UNSEEN_ARTICLES).astype(np.float32)

    def cosines(self, terms: TermWeights) -> np.ndarray:
        """The similarity of any other text to each of the indexed ones."""
        _, known, own = np.intersect1d(self._keys, terms.keys, True, return_indices=True)
        query = np.zeros(len(self._keys), np.float32)
        query[known] = tfidf(terms.weights, self.idf_of(terms.keys))[own]
        return self.matrix @ query


def best_matches(
    lexical: np.ndarray, semantic: np.ndarray | None, limit: int
) -> list[tuple[int, float]]:
    """(position, score) of the closest articles, from cosines by TF-IDF and by the encoder."""
    scores, is_close = lexical, lexical >= _LEAST_TFIDF_COSINE
    if semantic is not None:
        scores = (1 - _ENCODER_SHARE) * lexical + _ENCODER_SHARE * semantic
        is_close = (scores >= _LEAST_SCORE) | (semantic >= _LEAST_ENCODER_COSINE)
    close = np.flatnonzero(is_close)
    best = close[np.argsort(-scores[close], kind="stable")[:limit]]
    return list(zip(best.tolist(), scores[best].tolist(), strict=True))
