"""A mixture of Gaussians over sentence vectors and of multinomials over words, by hard EM."""

import numpy as np
from scipy.sparse import csr_array

from models_core.themes.algorithms import membership

_ROUNDS = 10
_PRIOR_WORDS = 1000  # of the whole set's distribution, added to each cluster's


class Mixture:
    """The Gaussians share one covariance, as in linear discriminant analysis.

    So the directions in which texts vary within every cluster, such as their style or the kind of
    question that they ask, count for less than those that tell clusters apart.
    """

    def __init__(self, shrinkage: float, word_weight: float) -> None:
        self._shrinkage, self._word_weight = shrinkage, word_weight

    def fit_scores(self, points: np.ndarray, presence: csr_array, labels: np.ndarray) -> np.ndarray:
        """Starts from `labels`. Returns (points, clusters) log scores, for the largest first."""
        scatter = (points.T @ points).astype(np.float64)
        for _ in range(_ROUNDS):
            labels = np.unique(labels, return_inverse=True)[1]
            scores = self._step(points, scatter, presence, labels)
            labels, before = scores.argmax(axis=1), labels
            if np.array_equal(labels, before):
                break
        sizes = np.bincount(labels)
        self._order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        return scores[:, self._order]

    def scores(self, points: np.ndarray, presence: csr_array) -> np.ndarray:
        return self._scores(points, presence)[:, self._order]

    def _scores(self, points: np.ndarray, presence: csr_array) -> np.ndarray:
        return points @ self._axes + self._bias + self._word_weight * (presence @ self._log_words)

    def _step(
        self, points: np.ndarray, scatter: np.ndarray, presence: csr_array, labels: np.ndarray
    ) -> np.ndarray:
        sizes = np.bincount(labels)
        members = membership(labels, len(sizes))
        means = members @ points / sizes[:, None]
        covariance = (scatter - (means.T * sizes) @ means) / len(points)
        # Copies of a few texts do not vary at all.
        ridge = self._shrinkage * max(covariance.trace(), 0.01) / len(covariance)
        axes = np.linalg.solve(covariance + ridge * np.eye(len(covariance)), means.T)
        self._axes = axes.astype(np.float32)
        self._bias = (np.log(sizes) - (means * axes.T).sum(axis=1) / 2).astype(np.float32)

        counts = (members @ presence).T.toarray()
        prior = _PRIOR_WORDS * (counts.sum(axis=1, keepdims=True) + 0.1) / (counts.sum() + 1)
        self._log_words = np.log((counts + prior) / (counts.sum(axis=0) + _PRIOR_WORDS))
        scores = self._scores(points, presence)

        # A text's own words are left out of its cluster's, or its rare ones would hold it there.
        rows, words = presence.nonzero()
        own = np.log1p(1 / (counts[words, labels[rows]] - 1 + prior[words, 0]))
        scores[np.arange(len(labels)), labels] -= self._word_weight * np.bincount(
            rows, own, len(labels)
        )
        return scores
