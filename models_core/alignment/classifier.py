"""The classifier: a linear model for each output, with its weights in coefficients/*.json."""

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from models_core.alignment.features import Features
from models_core.alignment.features.extract import ThreadFeatures
from models_core.text.tfidf import unit_rows

COEFFICIENTS = Path(__file__).with_name("coefficients")
_BASELINE_RANK = 4  # The best candidate's margin is over the one at this rank, counted from 0.
_STYLE_REMOVED = 0.6

Weights = dict[str, float]
"""Log-odds for a unit of each feature. "a*b" is a product, and "bias" is always one."""


def column(features: Features, name: str) -> np.ndarray | float:
    """A feature that was not extracted counts as zero, so feature sets can share their parts."""
    value: np.ndarray | float = 1.0
    for factor in name.split("*"):
        value = value * features.get(factor, float(factor == "bias"))
    return value


def score(weights: Weights, features: Features) -> np.ndarray:
    total = np.zeros(next(iter(features.values())).shape)
    for name, weight in weights.items():
        total += weight * column(features, name)
    return total


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


class Ranking(NamedTuple):
    """Each comment's best candidate, and the features of all candidates relative to it."""

    best: np.ndarray  # int (comments,): a column of the candidates
    of_best: Features  # each (comments,)
    of_rest: Features  # each (comments, candidates)

    @classmethod
    def of(
        cls, scores: np.ndarray, candidates: np.ndarray, pairs: Features, default_baseline: float
    ) -> Self:
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        top = scores[rows, best]
        baselines = np.nan_to_num(baseline_scores(scores), neginf=default_baseline)
        of_best = {name: values[rows, best] for name, values in pairs.items()}
        of_best |= {"score": top, "margin": top - baselines}
        distance = abs(candidates - candidates[rows, best][:, None])
        of_rest = pairs | {
            "gap_to_best": np.minimum(top[:, None] - scores, 6),
            "next_to_best": distance == 1,
            "near_best": 1 / np.maximum(distance, 1),
            "best_quoted_share": pairs["quoted_share"][rows, best][:, None],
        }
        return cls(best, of_best, of_rest)


def baseline_scores(scores: np.ndarray) -> np.ndarray:
    """Minus infinity where the article is too short to have a baseline."""
    if scores.shape[1] <= _BASELINE_RANK:
        return np.full(len(scores), -np.inf)
    return np.sort(scores, axis=1)[:, -1 - _BASELINE_RANK]


@dataclass(frozen=True)
class Projections:
    """Directions in the encoder's space, learned from many threads."""

    centre: np.ndarray
    """The mean comment vector: (dimensions,)."""
    style_axes: np.ndarray
    """Principal components within threads, which carry style: (axes, dimensions), orthonormal."""
    topical: np.ndarray
    """Towards comments that can be told to belong to their thread, away from small talk."""
    promotional: np.ndarray
    """Towards spam."""
    quotable: np.ndarray
    """Towards sentences that readers choose to quote."""

    def add_features(self, features: ThreadFeatures) -> ThreadFeatures:
        """The features, plus those that need these projections."""
        assert features.vectors
        title, sentences, comments = features.vectors
        subjects = self._subject(comments)
        body = unit_rows(self._subject(sentences).mean(axis=0))
        article = unit_rows(body + self._subject(title) / 2)
        agreement = features.context.agreement(subjects, subjects @ article)
        overall = {f"subject_{name}": values for name, values in agreement.items()}
        overall["topical"] = (comments - self.centre) @ self.topical
        overall["promotional"] = (comments - self.centre) @ self.promotional
        quotable = (sentences - sentences.mean(axis=0)) @ self.quotable
        return replace(
            features,
            by_candidate=features.by_candidate | {"quotable": quotable[features.candidates]},
            overall=features.overall | overall,
        )

    def _subject(self, vectors: np.ndarray) -> np.ndarray:
        """What texts are about: centred, and with most of their style removed."""
        centred = vectors - self.centre
        return unit_rows(centred - _STYLE_REMOVED * (centred @ self.style_axes.T) @ self.style_axes)


@dataclass(frozen=True)
class Classifier:
    shortlist: Weights
    """Picks the candidate sentences. Set by hand."""
    rank: Weights
    """Which candidate would the comment answer, if it answers one?"""
    default_baseline: float
    """The median baseline score, which stands in for that of a very short article."""
    specific: Weights
    """Does it answer the best candidate, rather than the article as a whole?"""
    secondary: Weights
    """If so, does it answer this other candidate too?"""
    off_topic: dict[str, Weights]
    """Has it drifted ("drift"), does it belong under another article ("stray"), is it "spam"?"""
    specific_threshold: float
    secondary_threshold: float
    hide_thresholds: dict[str, float]
    """In log-odds, for each kind of off-topic comment."""
    other_language_thresholds: dict[str, float]
    """The same for languages that the coefficients were not fitted on."""
    threshold_shift: Weights
    """Raises those thresholds for a short article, few comments or short comments."""
    projections: Projections | None = None
    encoder_fingerprint: list[float] | None = None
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
def load_classifier(model: str, folder: Path = COEFFICIENTS) -> Classifier:
    # A file that a user fitted may predate the renaming of a key or a feature.
    renamed = json.loads((COEFFICIENTS / "renamed.json").read_text(encoding="utf8"))
    text = (folder / f"{model}.json").read_text(encoding="utf8")
    fields = json.loads(re.sub(r"[a-z_]+", lambda name: renamed.get(name[0], name[0]), text))
    if projections := fields["projections"]:
        arrays = {name: np.loadtxt(rows, np.float32) for name, rows in projections.items()}
        fields["projections"] = Projections(**arrays)
    return Classifier(**fields)
