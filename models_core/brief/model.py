"""The brief's weights, and the brief that they give."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from models_core.brief.discussion import KINDS, Discussion, Highlight, Kind, Point
from models_core.brief.points import Views, find_points
from models_core.brief.sentences import (
    ABUSE,
    OPENING,
    OUTPUTS,
    VIEW,
    SentenceWeights,
    best_rows,
    by_comment,
    sentence_table,
)

WEIGHTS = Path(__file__).with_name("weights")
_BLOCK = 1000
_STEPS = 32
_UNQUOTED_ABUSE = 0.25
_READABLE_CHARACTERS = 50, 200


class Scores(NamedTuple):
    """The sentence model's findings by comment."""

    log_odds: np.ndarray  # (posts, OUTPUTS); minus infinity without a sentence of its own
    best: np.ndarray  # int (posts, OUTPUTS): which span is the telling one; for VIEW, to quote
    quotable: np.ndarray  # (posts,)

    def views(self) -> Views:
        is_civil = expit(self.log_odds[:, ABUSE]) < _UNQUOTED_ABUSE
        return Views(self.log_odds[:, VIEW], self.best[:, VIEW], self.quotable * is_civil)


@dataclass(frozen=True)
class BriefModel:
    sentences: SentenceWeights
    calibration: np.ndarray
    """A slope and an intercept for each kind's log-odds: (2, kinds)."""
    thresholds: np.ndarray
    """The probability from which a comment is listed: (kinds,)."""
    pairs: np.ndarray
    """Log-odds of making the same point, for a unit of each of `Pairs.features`."""
    encoder_fingerprint: np.ndarray
    """Tells the encoder that was fitted on. Empty for the model that goes by words."""
    language: ClassVar = "en"

    def brief(self, discussion: Discussion) -> tuple[list[Point], list[dict[Kind, Highlight]]]:
        """The points, and each comment's highlights if the weights suit its language."""
        scores = score_comments(discussion, self.sentences)
        points = find_points(discussion, scores.views(), self.pairs)
        if discussion.language != self.language:
            return points, []
        slopes, intercepts = self.calibration
        probabilities = expit(scores.log_odds[:, : len(KINDS)] * slopes + intercepts)
        highlights = [
            dict(zip(KINDS, map(Highlight, row), strict=True))
            for row in probabilities.astype(float).round(4).tolist()
        ]
        for number, column in np.argwhere(probabilities >= self.thresholds):
            post, kind = discussion.posts[number], KINDS[column]
            start, end = post.spans[scores.best[number, column]]
            highlights[number][kind] = Highlight(highlights[number][kind].score, (start, end))
        return points, highlights

    def save(self, name: str, folder: Path = WEIGHTS) -> None:
        arrays = vars(self) | self.sentences._asdict()
        del arrays["sentences"]
        # Coarse steps make the file several times smaller.
        arrays["ngrams"] = ((arrays["ngrams"] * _STEPS).round() / _STEPS + 0).astype(np.float16)
        np.savez_compressed(folder / f"{name}.npz", **arrays)


@cache
def load_model(name: str, folder: Path = WEIGHTS) -> BriefModel:
    with np.load(folder / f"{name}.npz") as stored:
        arrays = {key: stored[key].astype(np.float32) for key in stored}
    return BriefModel(SentenceWeights(*map(arrays.pop, SentenceWeights._fields)), **arrays)


def score_comments(discussion: Discussion, weights: SentenceWeights) -> Scores:
    posts = discussion.posts
    shape = len(posts), len(OUTPUTS)
    scores = Scores(np.full(shape, -np.inf), np.zeros(shape, int), np.zeros(len(posts)))
    for first in range(0, len(posts), _BLOCK):
        table = sentence_table(discussion, range(first, min(first + _BLOCK, len(posts))))
        log_odds = weights.log_odds(table)
        numbers, scores.log_odds[numbers] = by_comment(log_odds, table.posts)
        spans = [posts[n].spans[at] for n, at in zip(table.posts, table.positions, strict=True)]
        lengths = np.array([end - start for start, end in spans])
        shortest, longest = _READABLE_CHARACTERS
        readable = np.minimum(lengths / shortest, longest / lengths).clip(max=1)
        reads_alone = log_expit(log_odds[:, OPENING]) + 2 * np.log(readable)
        log_odds[:, VIEW] += reads_alone
        best = np.stack([best_rows(column, table.posts) for column in log_odds.T], axis=1)
        scores.best[numbers] = table.positions[best]
        scores.quotable[numbers] = np.exp(reads_alone[best[:, VIEW]] / 4)
    return scores
