"""Significance tests on counts."""

from math import lgamma

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The share of the topics called rising that may be so by chance.
_FALSE_RISES = 0.05
# Among thousands of articles, a gain too small to matter is beyond chance too.
_LEAST_GROWTH = 1.25


def rises(recent: np.ndarray, of_recent: int, earlier: np.ndarray, of_earlier: int) -> np.ndarray:
    """For each topic, -log p if its share has risen, and 0 if that may be chance.

    Fisher's exact test, one-sided, with the false discovery rate held over all the topics.
    """
    totals = (recent + earlier).tolist()
    counts = zip(recent.tolist(), totals, strict=True)
    log_p = np.array([_log_upper_tail(own, total, of_recent, of_earlier) for own, total in counts])
    has_grown = recent * of_earlier >= _LEAST_GROWTH * earlier * of_recent
    return np.where(discoveries(np.exp(log_p), _FALSE_RISES) & has_grown, -log_p, 0)


def _log_upper_tail(own: int, total: int, of_recent: int, of_earlier: int) -> float:
    """Of the hypergeometric distribution: that `own` or more of `total` articles are recent."""
    first = _log_choose(of_recent, own) + _log_choose(of_earlier, total - own)
    first -= _log_choose(of_recent + of_earlier, total)
    k = np.arange(own, min(total, of_recent), dtype=float)
    steps = np.log((of_recent - k) * (total - k) / (k + 1) / (of_earlier - total + k + 1))
    return min(0.0, first + float(np.logaddexp.reduce(np.cumsum(steps), initial=0)))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def discoveries(p_values: ArrayLike, rate: float) -> NDArray[np.bool_]:
    """Which tests to report, so that on average at most `rate` of those reported are false.

    The Benjamini-Hochberg procedure. SciPy has it too, but pages call this and do not load SciPy.
    """
    p_values = np.asarray(p_values, dtype=float)
    ordered = np.sort(p_values, axis=None)
    passed = ordered[ordered <= rate * np.arange(1, ordered.size + 1) / ordered.size]
    return p_values <= passed[-1] if passed.size else np.zeros(p_values.shape, dtype=bool)
