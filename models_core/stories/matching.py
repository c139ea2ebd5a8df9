"""Ranking articles by how well a short text fits them."""

import numpy as np

_MEANING_SHARE = 0.3
# One unrelated article in a hundred reaches these.
_LEAST_SCORE = 0.14
_LEAST_SCORE_BY_WORDS = 0.06


def best_matches(
    words: np.ndarray, meaning: np.ndarray | None, limit: int
) -> list[tuple[int, float]]:
    """(position, score) of the closest articles, from their cosines by TF-IDF and by the encoder."""
    scores, least = words, _LEAST_SCORE_BY_WORDS
    if meaning is not None:
        scores, least = (1 - _MEANING_SHARE) * words + _MEANING_SHARE * meaning, _LEAST_SCORE
    close = np.flatnonzero(scores >= least)
    best = close[np.argsort(-scores[close], kind="stable")[:limit]]
    return list(zip(best.tolist(), scores[best].tolist(), strict=True))
