"""Ranking articles by how well a short text fits them."""

import numpy as np

_MEANING_SHARE = 0.3
# One unrelated article in a hundred reaches each of these.
_LEAST_SCORE = 0.14
_LEAST_BY_WORDS = 0.06
_LEAST_BY_MEANING = 0.36


def best_matches(
    words: np.ndarray, meaning: np.ndarray | None, limit: int
) -> list[tuple[int, float]]:
    """(position, score) of the closest articles, from cosines by TF-IDF and by the encoder."""
    scores, is_close = words, words >= _LEAST_BY_WORDS
    if meaning is not None:
        scores = (1 - _MEANING_SHARE) * words + _MEANING_SHARE * meaning
        is_close = (scores >= _LEAST_SCORE) | (meaning >= _LEAST_BY_MEANING)
    close = np.flatnonzero(is_close)
    best = close[np.argsort(-scores[close], kind="stable")[:limit]]
    return list(zip(best.tolist(), scores[best].tolist(), strict=True))
