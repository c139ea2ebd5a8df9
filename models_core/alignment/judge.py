"""Weighs the evidence: a few linear models, with their coefficients in coefficients/*.json."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from models_core.alignment.directions import Directions
from models_core.alignment.evidence.context import Features

COEFFICIENTS = Path(__file__).with_name("coefficients")
_RIVAL = 4  # The place, counted from 0, of the candidate that the best must stand out from.

Weights = dict[str, float]
"""Log-odds for a unit of each measurement. "a*b" is a product, and "bias" is always one."""


def column(features: Mapping[str, np.ndarray], name: str) -> np.ndarray | float:
    """A measurement that was not taken counts as zero, so recipes can share their parts."""
    value: np.ndarray | float = 1.0
    for factor in name.split("*"):
        value = value * features.get(factor, float(factor == "bias"))
    return value


def weigh(weights: Weights, features: Mapping[str, np.ndarray]) -> np.ndarray:
    total = np.zeros(next(iter(features.values())).shape)
    for name, weight in weights.items():
        total += weight * column(features, name)
    return total


def chance(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


class Ranking(NamedTuple):
    """Each comment's candidates, seen from the best of them."""

    best: np.ndarray  # int (comments,): a column of the candidates
    of_best: Features  # each (comments,)
    of_rest: Features  # each (comments, candidates)

    @classmethod
    def of(
        cls, scores: np.ndarray, candidates: np.ndarray, measured: Features, usual_rival: float
    ) -> Self:
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        top = scores[rows, best]
        rivals = rival_scores(scores)
        of_best = {name: values[rows, best] for name, values in measured.items()}
        of_best |= {"score": top, "lead": top - np.where(np.isfinite(rivals), rivals, usual_rival)}
        distance = abs(candidates - candidates[rows, best][:, None])
        of_rest = measured | {
            "behind_best": np.minimum(top[:, None] - scores, 6),
            "next_to_best": distance == 1,
            "near_best": 1 / np.maximum(distance, 1),
            "best_quoted_share": measured["quoted_share"][rows, best][:, None],
        }
        return cls(best, of_best, of_rest)


def rival_scores(scores: np.ndarray) -> np.ndarray:
    """Minus infinity where the article is too short to have a rival."""
    if scores.shape[1] <= _RIVAL:
        return np.full(len(scores), -np.inf)
    return np.sort(scores, axis=1)[:, -1 - _RIVAL]


@dataclass(frozen=True)
class Judge:
    shortlist: Weights
    """Picks the candidate sentences. Set, not fitted."""
    rank: Weights
    """Which candidate would the comment answer, if it answers one?"""
    usual_rival: float
    specific: Weights
    """Does it answer the best candidate, rather than the article as a whole?"""
    further: Weights
    """If so, does it answer this other candidate too?"""
    off_topic: dict[str, Weights]
    """Has it drifted ("drift"), does it belong under another article ("stray"), is it "spam"?"""
    specific_above: float
    further_above: float
    hide_above: dict[str, float]
    """Log-odds for each way of being off-topic."""
    warily_hide_above: dict[str, float]
    """The same for languages that the coefficients were not fitted on."""
    caution: Weights
    """Raises those limits where a thread gives little to go on."""
    directions: Directions | None = None
    encoder_sample: list[float] | None = None
    """The start of one known text's vector, by which to tell the encoder that was fitted on."""

    def save(self, path: Path) -> None:
        def rounded(value: object) -> object:
            if isinstance(value, dict):
                return {name: rounded(item) for name, item in value.items()}
            if isinstance(value, np.ndarray):
                return [" ".join(f"{x:.4f}" for x in row) for row in np.atleast_2d(value)]
            if isinstance(value, list):
                return list(map(rounded, value))
            return round(value, 4) if isinstance(value, float) else value

        path.write_text(json.dumps(rounded(asdict(self)), indent=2) + "\n", encoding="utf8")


@cache
def load_judge(model: str, folder: Path = COEFFICIENTS) -> Judge:
    fields = json.loads((folder / f"{model}.json").read_text(encoding="utf8"))
    if directions := fields["directions"]:
        arrays = {name: np.loadtxt(rows, np.float32) for name, rows in directions.items()}
        fields["directions"] = Directions(**arrays)
    return Judge(**fields)
