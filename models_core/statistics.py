"""Significance tests on counts. SciPy has most of them, but pages call these and do not load it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

FALSE_DISCOVERY_RATE = 0.05
_Z = 1.96  # for intervals of 95%
# Among thousands of articles, a gain too small to matter is beyond chance too.
_LEAST_GROWTH = 1.25


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def discoveries(p_values: ArrayLike, rate: float = FALSE_DISCOVERY_RATE) -> NDArray[np.bool_]:
    """Benjamini-Hochberg: which tests to report, so that on average at most `rate` are false."""
    p_values = np.asarray(p_values, dtype=float)
    ordered = np.sort(p_values, axis=None)
    passed = ordered[ordered <= rate * np.arange(1, ordered.size + 1) / ordered.size]
    return p_values <= passed[-1] if passed.size else np.zeros(p_values.shape, dtype=bool)


def fisher_p_value(count: int, total: int, other_count: int, other_total: int) -> float:
    """Fisher's exact test of two shares, two-sided."""
    logs, at = _hypergeometric(count, total, other_count, other_total)
    return min(1.0, float(np.exp(logs[logs <= logs[at] + 1e-7]).sum()))


def rises(recent: np.ndarray, of_recent: int, earlier: np.ndarray, of_earlier: int) -> np.ndarray:
    """For each topic, -log p if its share has risen, and 0 if that may be chance.

    Fisher's exact test, one-sided, with the false discovery rate held over all the topics.
    """
    counts = zip(recent.tolist(), earlier.tolist(), strict=True)
    found = (_hypergeometric(now, of_recent, before, of_earlier) for now, before in counts)
    log_p = np.array([np.logaddexp.reduce(logs[at:]) for logs, at in found])
    has_grown = recent * of_earlier >= _LEAST_GROWTH * earlier * of_recent
    return np.where(discoveries(np.exp(log_p)) & has_grown, -log_p, 0)


def _hypergeometric(
    count: int, total: int, other_count: int, other_total: int
) -> tuple[np.ndarray, int]:
    """The log probability of each count that the table's margins allow, and where its own is."""
    both = count + other_count
    fewest = max(0, both - other_total)
    k = np.arange(fewest, min(both, total), dtype=float)
    steps = (both - k) * (total - k) / ((k + 1) * (other_total - both + k + 1))
    logs = np.append(0, np.log(steps).cumsum())
    logs -= logs.max()
    return logs - np.log(np.exp(logs).sum()), count - fewest


def share_difference(count: int, total: int, other_count: int, other_total: int) -> Estimate:
    """count/total minus other_count/other_total, with Newcombe's score interval."""
    this, that = _wilson(count, total), _wilson(other_count, other_total)
    difference = this.value - that.value
    below = ((this.value - this.low) ** 2 + (that.high - that.value) ** 2) ** 0.5
    above = ((this.high - this.value) ** 2 + (that.value - that.low) ** 2) ** 0.5
    return Estimate(difference, difference - below, difference + above)


def _wilson(count: int, total: int) -> Estimate:
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * (count * (total - count) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return Estimate(count / total, centre - margin, centre + margin)
