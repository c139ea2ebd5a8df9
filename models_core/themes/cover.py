"""The semantic cover of Venkatesaramani, Downey, Malin and Vorobeychik (2019).

It clusters the texts, then finds the fewest words that are near all of a cluster.
"""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf, unit_rows
from models_core.text.vocabulary import Documents
from models_core.themes.algorithms import greedy_cover, membership, nearest
from models_core.themes.model import Fit, ThemeModel
from models_core.themes.texts import Texts

_DIMENSIONS = 500


class SemanticCover(ThemeModel):
    """A word covers a text if it is among the `reach` (the paper's k) nearest to it.

    A theme's words are a greedy cover of all but the share `slack` (δ) of its texts, in the order
    chosen; `covers_` holds each in full. `sweeps` counts the passes of the skip-gram training.
    """

    default_sweeps = 20
    min_documents = 2
    max_terms = 20_000

    def __init__(
        self, k: int | None = None, *, reach: int = 1, slack: float = 0.0, **settings: Any
    ) -> None:
        super().__init__(k, **settings)
        if reach < 1 or not 0 <= slack < 1:
            raise ValueError("The reach must be at least 1, and the slack from 0 to below 1.")
        self.reach, self.slack = reach, slack

    def typicality(self) -> np.ndarray:
        return self._typicality

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        counts = documents.counts(len(self.vocabulary_))
        self._idf = idf(document_frequency(counts), counts.shape[0]).astype(np.float32)
        usable = np.flatnonzero(self._usable(documents, texts))
        rows = tfidf(sublinear_tf(counts[usable]), self._idf)
        self._clusters = SpectralClusters(rows, self.k, self.seed)
        labels = self._clusters.assign(rows)

        vectors = texts.word_vectors(self.vocabulary_, _DIMENSIONS, self.sweeps, self.seed)
        directions = unit_rows(vectors).T
        covering = nearest(
            lambda block: rows[block] @ vectors @ directions, rows.shape, self.reach, self.threads
        ).sign()
        weights = np.zeros((self._clusters.count, len(self.vocabulary_)), np.float32)
        self.covers_ = []
        for cluster in range(len(weights)):
            cover = list(greedy_cover(covering[labels == cluster], self.slack))
            weights[cluster, cover] = 1 / np.arange(1, len(cover) + 1)
            self.covers_.append([self.vocabulary_.terms[word] for word in cover])

        centres = unit_rows((membership(labels, len(weights)) @ rows).toarray())
        self._typicality = np.zeros(len(texts), np.float32)
        self._typicality[usable] = (rows @ centres.T)[np.arange(len(labels)), labels]
        return Fit(self._transform(documents, texts), weights)

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        rows = tfidf(sublinear_tf(documents.counts(len(self.vocabulary_))), self._idf)
        return np.eye(self._clusters.count, dtype=np.float32)[self._clusters.assign(rows)]


class SpectralClusters:
    """The similarity matrix of unit rows X is X Xᵀ, so it never has to be formed.

    The eigenvectors of D^-½ X Xᵀ D^-½ are the left singular vectors of D^-½ X, and the right
    ones place any other text in the same space.
    """

    def __init__(self, rows: csr_array, clusters: int, seed: int) -> None:
        degrees = rows @ rows.sum(axis=0)
        # Without the added mean, each pair of texts that is cut off from the rest takes a cluster.
        scaled = diags_array((degrees + degrees.mean()) ** -0.5) @ rows
        _, strengths, axes = randomized_svd(
            scaled, min(clusters, *rows.shape), n_iter=10, random_state=seed
        )
        self._axes = axes.T / np.maximum(strengths, 1e-6)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # Fewer distinct texts than K.
            kmeans = KMeans(min(clusters, rows.shape[0]), n_init=3, random_state=seed)
            self._kmeans = kmeans.fit(self._embedded(rows))
        self.count: int = kmeans.n_clusters

    def assign(self, rows: csr_array) -> np.ndarray:
        return self._kmeans.predict(self._embedded(rows))

    def _embedded(self, rows: csr_array) -> np.ndarray:
        return unit_rows(rows @ self._axes)
