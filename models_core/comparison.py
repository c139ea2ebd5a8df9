"""How alike outlets are: by their shares of coverage, and by the S score of their own topics."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEWEST_ARTICLES = 8
TOPICS_IN_A_MIX = 5
_PACKED_MIX = np.dtype([("topic", "<i8"), ("share", "<f4")])
_LEVEL, _QUANTILES = 0.05, np.array([0.5, 0.975, 0.025])  # for intervals of 95%
_DISTANCES = np.linspace(0.0005, 0.9995, 1000)
# Chosen by simulation, so that the intervals of small outlets keep their level.
_BORROWED, _WIDENING = 2, 1.3

_MAP_STEPS = 60

TOPIC_WORDS = 10
"""How many of a community's leading words stand for it."""

Words = Collection[str]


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


def unpack_mixes(mixes: Iterable[bytes | memoryview]) -> "csr_array":
    """(articles, topics), over the topics that occur."""
    from scipy.sparse import csr_array

    parts = np.frombuffer(b"".join(mixes), _PACKED_MIX).reshape(-1, TOPICS_IN_A_MIX)
    article, place = np.nonzero(parts["share"])
    topics, column = np.unique(parts["topic"][article, place], return_inverse=True)
    return csr_array((parts["share"][article, place], (article, column)), (len(parts), len(topics)))


class Similarity(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float
    """Of the hypothesis that both divide their articles in the same way."""


class _Sample(NamedTuple):
    size: int
    mean: np.ndarray  # (topics,)
    covariance: np.ndarray  # (topics, topics), of one article's shares


def coverage_similarities(outlets: Sequence[Any]) -> dict[tuple[int, int], Similarity | None]:
    """For each pair of positions, first below second: from 0 (no common topic) to 1 (same shares).

    An outlet is an array (articles, topics) of its articles' shares, dense or sparse. With `p` and
    `q` for two outlets' true mean shares, the measure is `1 - |p - q| / sqrt(p·p + q·q)`.
    None means not enough to compare.
    """
    samples = list(map(_summarise, outlets))
    return {
        (a, b): _similarity(this, that) if this and that else None
        for (a, this), (b, that) in combinations(enumerate(samples), 2)
    }


def _summarise(shares: Any) -> _Sample | None:
    from scipy.sparse import csr_array

    shares = csr_array(shares, dtype=float)
    if np.count_nonzero(shares.sum(axis=1)) < FEWEST_ARTICLES:
        return None
    size, mean = shares.shape[0], shares.mean(axis=0)
    scatter = (shares.T @ shares).toarray() - size * np.outer(mean, mean)
    return _Sample(size, mean, scatter / (size - 1))


def _similarity(this: _Sample, that: _Sample) -> Similarity:
    """The posterior's median and 95% interval, from a flat prior.

    Chance alone keeps two samples apart, so the observed distance overstates the true one. To
    subtract that bias would leave many estimates at or beyond the bound. Instead the observed
    squared distance gets a beta likelihood, with the mean and variance that each true one implies.
    """
    from scipy.special import betaln

    gap, scale = this.mean - that.mean, this.mean @ this.mean + that.mean @ that.mean
    # About what one more article would change. Without it, a uniform sample would seem certain.
    step = 1 / this.size**2 + 1 / that.size**2
    observed = np.clip(gap @ gap / scale, step / 100, 1 - step / 100)
    noise = (this.covariance / this.size + that.covariance / that.size) / scale
    bias = min(np.trace(noise) + step / 10, 0.99)

    # The delta method. Each sample borrows a few articles of the other, in case it missed a topic.
    linear = step
    for own, other, away in ((this, that, gap), (that, this, -gap)):
        slope, borrowed = 2 * (away - observed * own.mean) / scale, _BORROWED / own.size
        theirs = slope @ other.covariance @ slope + (slope @ gap) ** 2
        linear += (slope @ own.covariance @ slope + borrowed * theirs) / own.size
    # Like a proportion's, that part of the variance vanishes at either bound.
    rate = _WIDENING * linear / (observed * (1 - observed + step**0.5) + step)
    signal = _DISTANCES**2 * (1 - bias)
    mean = signal + bias
    concentration = np.maximum(mean / (2 * ((noise**2).sum() + step**2) + rate * signal) - 1, 1)
    a, b = mean * concentration, (1 - mean) * concentration
    likelihood = a * np.log(observed) + b * np.log1p(-observed) - betaln(a, b)
    posterior = np.cumsum(np.exp(likelihood - likelihood.max()))
    value, low, high = 1 - _DISTANCES[np.searchsorted(posterior, posterior[-1] * _QUANTILES)]

    # No quantile is at a bound, so the interval is extended to one that the data leave open.
    p_value = _same_means_p_value(this, that)
    low = 0 if 1 - observed < 2 * step**0.5 else low
    return Similarity(*map(float, (value, low, 1 if p_value > _LEVEL else high, p_value)))


def _same_means_p_value(this: _Sample, that: _Sample) -> float:
    """The squared distance is then a weighted sum of chi-squares, here matched by three moments.

    That is the Hall-Buckley-Eagleson approximation, on the covariance of all their articles.
    """
    from scipy.special import chdtrc

    gap, size = this.mean - that.mean, this.size + that.size
    weight = this.size * that.size / size
    within = (this.size - 1) * this.covariance + (that.size - 1) * that.covariance
    noise = (within / weight + np.outer(gap, gap)) / (size - 1)
    first, second, third = np.trace(noise), (noise**2).sum(), (noise @ noise * noise).sum()
    if first < 1e-12:
        return 1
    degrees = second**3 / third**2
    return float(chdtrc(degrees, max(0, degrees + (gap @ gap - first) * second / third)))


def map_positions(similarities: np.ndarray) -> tuple[np.ndarray, float]:
    """Points (outlets, 2) whose distances follow dissimilarity, widest apart along the first axis.

    With them comes the share of the dissimilarities' variance that the distances account for.
    This is metric scaling by SMACOF from the classical solution, so it needs no seed.
    """
    size = len(similarities)
    wanted = (1 - similarities) * (1 - np.eye(size))
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    points = vectors[:, -2:] * np.sqrt(values[-2:].clip(1e-9))
    for _ in range(_MAP_STEPS):
        apart = np.linalg.norm(points[:, None] - points, axis=2)
        pull = wanted / np.maximum(apart, 1e-9)
        points = (pull.sum(axis=1, keepdims=True) * points - pull @ points) / size
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    points *= np.where(points[0] > 0, -1, 1)  # An axis has no sign of its own.
    pairs = np.triu_indices(size, 1)
    is_varied = wanted[pairs].std() > 1e-6
    return points, np.corrcoef(wanted[pairs], apart[pairs])[0, 1] ** 2 if is_varied else 1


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
