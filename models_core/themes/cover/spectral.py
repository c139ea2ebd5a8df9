"""Spectral clustering on cosine similarity (Ng, Jordan and Weiss 2002), in linear memory."""

import warnings

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from models_core.text.tfidf import unit_rows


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
