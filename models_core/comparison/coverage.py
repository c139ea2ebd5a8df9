"""How alike outlets are in the way they divide their coverage among common topics.

The measure is Morisita's overlap. Cosine or Jensen-Shannon similarity of the observed shares
would make any small outlet look unlike the rest; this one does not move with the sample's size.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

FEWEST_ARTICLES = 8
TOPICS_IN_A_MIX = 5
_Z = 1.96  # for intervals of 95%


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def leading_mix(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each article's TOPICS_IN_A_MIX largest topics, and their shares scaled to sum to 1.

    Both are (articles, TOPICS_IN_A_MIX). A place with no topic has a share of 0 and any number.
    """
    padded = np.pad(shares, ((0, 0), (0, TOPICS_IN_A_MIX)))
    topics = np.argsort(-padded, axis=1, kind="stable")[:, :TOPICS_IN_A_MIX]
    leading = np.take_along_axis(padded, topics, axis=1)
    total = leading.sum(axis=1, keepdims=True)
    return topics, leading / np.where(total > 0, total, 1)


def coverage_similarities(outlets: Sequence[np.ndarray]) -> dict[tuple[int, int], Estimate | None]:
    """For each pair of positions, first below second: from 0 (no common topic) to 1 (same shares).

    An outlet is an array (articles, topics) of its articles' shares. The interval is the
    jackknife's, leaving out one article at a time. None means not enough to compare.
    """
    usable = [
        number
        for number, shares in enumerate(outlets)
        if shares.any(axis=1).sum() >= FEWEST_ARTICLES
    ]
    found: dict[tuple[int, int], Estimate | None] = dict.fromkeys(
        combinations(range(len(outlets)), 2)
    )
    if len(usable) < 2:
        return found

    samples = [outlets[number].astype(float) for number in usable]
    means = np.array([shares.mean(axis=0) for shares in samples])
    within, within_without = zip(*map(_agreement_within, samples), strict=True)
    overlap = _overlap(means @ means.T, np.add.outer(within, within))
    variance = np.zeros_like(overlap)
    for row, shares in enumerate(samples):
        size = len(shares)
        between_without = (shares.sum(axis=0) - shares) @ means.T / (size - 1)
        without = _overlap(between_without, np.add.outer(within_without[row], within))
        variance[row] = (size - 1) * without.var(axis=0)
    margin = _Z * np.sqrt(variance + variance.T)

    # An estimate can pass 1 by chance; the interval then still reaches its full width below.
    overlap = overlap.clip(0, 1)
    bounds = np.stack([overlap, overlap - margin, overlap + margin], axis=2).clip(0, 1).tolist()
    for row, column in combinations(range(len(usable)), 2):
        found[usable[row], usable[column]] = Estimate(*bounds[row][column])
    return found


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


def _agreement_within(shares: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean dot product of two different articles; and the same without each article."""
    size = len(shares)
    with_the_others = shares @ shares.sum(axis=0) - (shares**2).sum(axis=1)
    total = with_the_others.sum()
    return total / (size * (size - 1)), (total - 2 * with_the_others) / ((size - 1) * (size - 2))


def _overlap(between: np.ndarray, within_both: np.ndarray) -> np.ndarray:
    return 2 * between / np.maximum(within_both, 1e-9)
