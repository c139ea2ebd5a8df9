"""Learns the directions in the encoder's space."""

from collections.abc import Sequence

import numpy as np

from models_core.alignment.directions import Directions
from models_core.alignment.evidence.gather import Evidence, Vectors
from models_core.alignment.training.lessons import Lesson, Pool
from models_core.alignment.training.regression import minimise, softmax_loss
from models_core.text.tfidf import unit_rows

_MANNERS = 6
_TOPICAL_RIDGE = 0.0003
_PROMOTIONAL_RIDGE = 0.01
_QUOTABLE_PENALTY = 4000


def fit_comment_directions(lessons: Sequence[Lesson]) -> Directions:
    """All but `quotable`, which is left at zero."""
    threads, fits, spam = [], [], []
    for evidence, answers, _ in lessons:
        real = [answer.kind not in ("stray", "spam") for answer in answers]
        spam.append(_vectors(evidence).comments[[answer.kind == "spam" for answer in answers]])
        if any(real):
            threads.append(_vectors(evidence).comments[real])
            fits.append(evidence.overall["with_peers"][real])
    within = np.concatenate([comments - comments.mean(axis=0) for comments in threads])
    manner = np.linalg.eigh(within.T @ within).eigenvectors[:, -_MANNERS:].T
    comments, fit = np.concatenate(threads), np.concatenate(fits)
    centre = comments.mean(axis=0)
    comments -= centre
    spread, identity = comments.T @ comments / len(fit), np.eye(len(centre), dtype=np.float32)
    towards_fit = comments.T @ (fit - fit.mean()).astype(np.float32) / len(fit)
    towards_spam = np.concatenate(spam).mean(axis=0) - centre
    topical = np.linalg.solve(spread + _TOPICAL_RIDGE * identity, towards_fit)
    promotional = unit_rows(np.linalg.solve(spread + _PROMOTIONAL_RIDGE * identity, towards_spam))
    return Directions(centre, manner, topical, promotional, np.zeros_like(centre))


def fit_quotable(lessons: Sequence[Lesson], table: Pool, scores: np.ndarray) -> np.ndarray:
    """What the sentences' own vectors add to `scores`, where a quotation was cut out."""
    rows = table.wanted.any(axis=1) & table.of_kind("quoted")[table.answered]
    vectors = []
    for thread, candidates in zip(
        table.threads[table.answered][rows], table.candidates[rows], strict=True
    ):
        sentences = _vectors(lessons[thread].evidence).sentences
        vectors.append(sentences[candidates] - sentences.mean(axis=0))
    loss = softmax_loss(table.wanted[rows], np.ones(rows.sum()), scores[rows])
    return minimise(np.array(vectors), loss, _QUOTABLE_PENALTY)[1].astype(np.float32)


def _vectors(evidence: Evidence) -> Vectors:
    assert evidence.vectors, "directions need evidence from the encoder"
    return evidence.vectors
