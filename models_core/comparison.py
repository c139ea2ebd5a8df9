"""How alike outlets are: by their shares of coverage, and by the S score of their own topics."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

FEWEST_ARTICLES = 8
TOPICS_IN_A_MIX = 5
_PACKED_MIX = np.dtype([("topic", "<i8"), ("share", "<f4")])
_Z = 1.96  # for intervals of 95%

TOPIC_WORDS = 10
"""How many of a community's leading words stand for it."""

Words = Collection[str]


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


def pack_mixes(topic_ids: np.ndarray, shares: np.ndarray) -> list[bytes]:
    """Each article's row of `leading_mix` as bytes, so that thousands load in one step."""
    mixes = np.empty(shares.shape, _PACKED_MIX)
    mixes["topic"], mixes["share"] = topic_ids, shares
    return [mix.tobytes() for mix in mixes]


def unpack_mixes(mixes: Iterable[bytes | memoryview]) -> np.ndarray:
    """(articles, topics), over the topics that occur."""
    parts = np.frombuffer(b"".join(mixes), _PACKED_MIX).reshape(-1, TOPICS_IN_A_MIX)
    article, place = np.nonzero(parts["share"])
    topics, column = np.unique(parts["topic"][article, place], return_inverse=True)
    shares = np.zeros((len(parts), len(topics)), np.float32)
    shares[article, column] = parts["share"][article, place]
    return shares


def coverage_similarities(outlets: Sequence[np.ndarray]) -> dict[tuple[int, int], Estimate | None]:
    """For each pair of positions, first below second: from 0 (no common topic) to 1 (same shares).

    The measure is Morisita's overlap. Cosine or Jensen-Shannon similarity of the observed shares
    would make any small outlet look unlike the rest; this one does not move with the sample's size.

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
    within, within_without = zip(*map(_self_similarity, samples), strict=True)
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


def _self_similarity(shares: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean dot product of two different articles; and the same without each article."""
    size = len(shares)
    with_the_others = shares @ shares.sum(axis=0) - (shares**2).sum(axis=1)
    total = with_the_others.sum()
    return total / (size * (size - 1)), (total - 2 * with_the_others) / ((size - 1) * (size - 2))


def _overlap(between: np.ndarray, within_both: np.ndarray) -> np.ndarray:
    return 2 * between / np.maximum(within_both, 1e-9)


class Match(NamedTuple):
    score: float  # 0, or from 0.5 for one shared word to 1
    other: int | None  # the topic that shares most words


def best_match(topic: Words, others: Sequence[Words]) -> Match:
    """Of topics that share equally many words, the one with the higher score is taken."""
    words = set(topic)
    shared = [(len(words.intersection(other)), -len(set(other))) for other in others]
    if not shared or not max(shared)[0]:
        return Match(0.0, None)
    best = shared.index(max(shared))
    smaller = min(len(words), len(set(others[best])))
    beyond_the_first = (shared[best][0] - 1) / (smaller - 1) if smaller > 1 else 1
    return Match((1 + beyond_the_first ** (1 / 3)) / 2, best)


def s_similarity(these: Sequence[Words], those: Sequence[Words]) -> float | None:
    """The S score of Dancoisne, de Oliveira and Láinez (2014), averaged over both directions.

    None where either has no topics.
    """
    if not these or not those:
        return None
    return fmean(
        fmean(best_match(topic, others).score for topic in topics)
        for topics, others in ((these, those), (those, these))
    )
