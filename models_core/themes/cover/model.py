"""`SemanticCover`: cluster the texts, then find the fewest words that are near all of a cluster."""

from typing import Any

import numpy as np

from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf, unit_rows
from models_core.text.vocabulary import Documents
from models_core.themes.cover.greedy import greedy_cover
from models_core.themes.cover.spectral import SpectralClusters
from models_core.themes.geometry import membership, nearest
from models_core.themes.model import Fit, ThemeModel
from models_core.themes.skipgram import skip_gram_vectors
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
        readable = np.flatnonzero(self._readable(documents, texts))
        rows = tfidf(sublinear_tf(counts[readable]), self._idf)
        self._clusters = SpectralClusters(rows, self.k, self.seed)
        labels = self._clusters.assign(rows)

        vectors = skip_gram_vectors(texts, self.vocabulary_, _DIMENSIONS, self.sweeps, self.seed)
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
        self._typicality[readable] = (rows @ centres.T)[np.arange(len(labels)), labels]
        return Fit(self._transform(documents, texts), weights)

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        rows = tfidf(sublinear_tf(documents.counts(len(self.vocabulary_))), self._idf)
        return np.eye(self._clusters.count, dtype=np.float32)[self._clusters.assign(rows)]
