"""Sentence embeddings and TF-IDF, combined into one similarity."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf, unit_rows
from models_core.themes.algorithms import nearest

_TFIDF_WEIGHT = np.float32(0.3)
_LATENT_DIMENSIONS = 200


class Features(NamedTuple):
    embeddings: np.ndarray  # float32 (texts, dimensions), unit length
    words: csr_array  # TF-IDF (texts, vocabulary), unit length

    def neighbours_among(self, others: "Features", count: int, threads: int) -> csr_array:
        """(these texts, others): the similarity to each of the `count` most similar."""
        other_words = others.words.T.tocsr() * (_TFIDF_WEIGHT / (1 - _TFIDF_WEIGHT))

        def similarities(rows: slice) -> np.ndarray:
            block = self.embeddings[rows] @ others.embeddings.T
            block += (self.words[rows] @ other_words).toarray()
            return block

        return nearest(similarities, (len(self.embeddings), len(others.embeddings)), count, threads)


class FeatureSpace:
    """Embeddings come from sentence vectors or, without them, from latent semantic analysis."""

    def __init__(
        self, counts: csr_array, vectors: np.ndarray | None, random: np.random.Generator
    ) -> None:
        self._idf = idf(document_frequency(counts), counts.shape[0]).astype(np.float32)
        self._axes = None
        if vectors is None:
            words = tfidf(sublinear_tf(counts), self._idf)
            self._axes = _main_axes(words, random)
            vectors = unit_rows(words @ self._axes)
        # What all the texts share, such as their article's subject, tells none of them apart.
        self._centre = vectors.mean(axis=0, dtype=np.float32)

    @property
    def reads_vectors(self) -> bool:
        return self._axes is None

    def features(self, counts: csr_array, vectors: np.ndarray | None) -> Features:
        words = tfidf(sublinear_tf(counts), self._idf)
        if self._axes is not None:
            vectors = unit_rows(words @ self._axes)
        if vectors is None:
            raise ValueError("This model was fitted with sentence vectors, so it needs them here.")
        return Features(unit_rows(vectors.astype(np.float32) - self._centre), words)


def _main_axes(words: csr_array, random: np.random.Generator) -> np.ndarray:
    """(vocabulary, dimensions), by subspace iteration: scipy's solver takes longer to import."""
    axes = random.standard_normal((words.shape[1], min(_LATENT_DIMENSIONS, *words.shape)))
    for _ in range(3):
        axes = np.linalg.qr(words.T @ (words @ axes.astype(np.float32)))[0]
    return axes
