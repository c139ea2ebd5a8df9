"""Which sentences each comment is linked to."""

from typing import NamedTuple

import numpy as np

from models_core.alignment.evidence.gather import Evidence
from models_core.alignment.hotspots import heat
from models_core.alignment.judge import Judge, Ranking, chance, weigh

MOST_LINKS = 3
_QUOTED_CHANCE = 0.95
_NEAR_MISSES = 2
_NEAR_MISS_CHANCE = 0.13
_LEAST_EXPECTED_HEAT = 0.5


class Links(NamedTuple):
    best: np.ndarray  # int (comments,): each comment's likeliest candidate
    chances: np.ndarray  # (comments, candidates)
    made: np.ndarray  # bool (comments, candidates)


def choose_links(judge: Judge, evidence: Evidence, barred: np.ndarray, shown: np.ndarray) -> Links:
    """`barred` comments get no links, and only those `shown` anyway can count as near misses."""
    measured = evidence.by_candidate
    scores = weigh(judge.rank, measured)
    # A quotation needs no model, unless the method is meant to do without them.
    quoted = (measured["is_quoted"] > 0) & ("is_quoted" in judge.rank)
    quotes = quoted.sum(axis=1) > 0
    best_quoted = np.where(quoted, scores, -np.inf).max(axis=1, keepdims=True)
    scores = np.where(quotes[:, None] & ~quoted, np.minimum(scores, best_quoted - 1e-3), scores)
    ranking = Ranking.of(scores, evidence.candidates, measured, judge.usual_rival)

    specific = chance(weigh(judge.specific, evidence.overall | ranking.of_best))
    specific = np.maximum(specific, _QUOTED_CHANCE * quotes) * ~barred
    further = np.maximum(chance(weigh(judge.further, ranking.of_rest)), quoted / 2)
    is_best = np.arange(scores.shape[1]) == ranking.best[:, None]
    chances = specific[:, None] * np.where(is_best, 1, further)
    # To answer the headline is to answer the whole article, even if the text repeats it.
    chances[measured["sentence_is_title"] > 0] = 0

    is_specific = (chances * is_best > judge.specific_above).any(axis=1)[:, None]
    allowed = np.argsort(np.argsort(-chances, kind="stable")) < MOST_LINKS
    made = allowed & is_specific & (is_best | (chances > judge.further_above))
    near_misses = allowed & ~made & (is_specific | is_best) & (chances > _NEAR_MISS_CHANCE)
    _settle_hottest(evidence.candidates, chances, made, near_misses & shown[:, None])
    return Links(ranking.best, chances, made)


def _settle_hottest(
    candidates: np.ndarray, chances: np.ndarray, made: np.ndarray, near_misses: np.ndarray
) -> None:
    """Lets the near misses decide a close race for the top hot-spot, by making a few of them.

    In a short thread one link more or less decides it. The sum of all chances is steadier.
    """
    expected = np.bincount(candidates.ravel(), chances.ravel())
    favourite = expected.argmax()
    if expected[favourite] < _LEAST_EXPECTED_HEAT:
        return
    rows, columns = np.nonzero(near_misses & (candidates == favourite))
    for at in np.argsort(-chances[rows, columns], kind="stable")[:_NEAR_MISSES]:
        links = (row[linked].tolist() for row, linked in zip(candidates, made, strict=True))
        heats = heat(links, len(expected))
        if heats[favourite] > np.delete(heats, favourite).max(initial=0) + 1e-9:
            return
        made[rows[at], columns[at]] = True
