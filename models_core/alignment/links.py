"""Which sentences each comment is linked to."""

from typing import NamedTuple

import numpy as np

from models_core.alignment.evidence.gather import Evidence
from models_core.alignment.judge import Judge, Ranking, chance, weigh

MOST_LINKS = 3
_QUOTED_CHANCE = 0.95
_RESTATED_CHANCE = 0.9


class Links(NamedTuple):
    best: np.ndarray  # int (comments,): each comment's likeliest candidate
    chances: np.ndarray  # (comments, candidates)
    made: np.ndarray  # bool (comments, candidates)


def choose_links(judge: Judge, evidence: Evidence, barred: np.ndarray) -> Links:
    """`barred` comments get no links."""
    measured = evidence.by_candidate
    scores = weigh(judge.rank, measured)
    # A quotation needs no model, unless the method is meant to do without them.
    quoted = (measured["is_quoted"] > 0) & ("is_quoted" in judge.rank)
    quotes = quoted.sum(axis=1) > 0
    best_quoted = np.where(quoted, scores, -np.inf).max(axis=1, keepdims=True)
    scores = np.where(quotes[:, None] & ~quoted, np.minimum(scores, best_quoted - 1e-3), scores)
    ranking = Ranking.of(scores, evidence.candidates, measured, judge.usual_rival)

    specific = chance(weigh(judge.specific, evidence.overall | ranking.of_best))
    # The fitted evidence adds up word by word, so a short restatement has too little of it.
    restates = (ranking.of_best["is_restated"] > 0) & ("copy_route" in judge.rank)
    at_least = np.maximum(_QUOTED_CHANCE * quotes, _RESTATED_CHANCE * restates)
    specific = np.maximum(specific, at_least) * ~barred
    further = np.maximum(chance(weigh(judge.further, ranking.of_rest)), quoted / 2)
    is_best = np.arange(scores.shape[1]) == ranking.best[:, None]
    chances = specific[:, None] * np.where(is_best, 1, further)
    # To answer the headline is to answer the whole article, even if the text repeats it.
    chances[measured["sentence_is_title"] > 0] = 0

    is_specific = (chances * is_best > judge.specific_above).any(axis=1)[:, None]
    allowed = np.argsort(np.argsort(-chances, kind="stable")) < MOST_LINKS
    made = allowed & is_specific & (is_best | (chances > judge.further_above))
    return Links(ranking.best, chances, made)
