"""The S score of Dancoisne, de Oliveira and Láinez (2014): how far two sets of topics agree."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

TOPIC_WORDS = 10
"""How many of a community's leading words stand for it."""

Words = Collection[str]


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


def s_score(topics: Sequence[Words], others: Sequence[Words]) -> float:
    """The mean over `topics` of their scores against `others`."""
    return fmean(best_match(topic, others).score for topic in topics)


def s_similarity(these: Sequence[Words], those: Sequence[Words]) -> float | None:
    """The mean of both directions, or None where either has no topics."""
    if not these or not those:
        return None
    return (s_score(these, those) + s_score(those, these)) / 2
