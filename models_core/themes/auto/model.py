"""`AutoThemes`: nothing to configure."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from models_core.text.tfidf import unit_rows
from models_core.text.vocabulary import Documents
from models_core.themes.auto.count import choose_count
from models_core.themes.auto.features import FeatureSpace
from models_core.themes.auto.tree import LEAVES, grow_tree
from models_core.themes.geometry import membership
from models_core.themes.model import Fit, ThemeModel, main_themes
from models_core.themes.texts import Texts
from models_core.themes.words import distinctive_words

_MOST_NEIGHBOURS = 12
_TEXTS_PER_THEME = 5  # a chosen count leaves at least this many, on average
_PLACED_AT_ONCE = 5000
_SHARPNESS = 20  # of the softmax that turns cosines into shares


class AutoThemes(ThemeModel):
    """Each text is averaged with its nearest neighbours, and the results are clustered.

    One short text is a noisy sample of its subject; its neighbourhood is a good one. `sweeps` is
    how often the averaging is repeated. With `k=None` the model chooses, within `k_range`.
    Finding neighbours is quadratic, so past `most_clustered` texts a sample is clustered and the
    rest are placed by their neighbours in it.
    """

    default_k = None
    default_sweeps = 2
    min_documents = 2

    def __init__(
        self,
        k: int | None = None,
        *,
        k_range: tuple[int, int] = (2, 250),
        most_clustered: int = 15_000,
        **settings: Any,
    ) -> None:
        super().__init__(k, **settings)
        self.k_range = k_range
        self.most_clustered = most_clustered

    def typicality(self) -> np.ndarray:
        return self._typicality

    def _check(self, documents: Documents) -> None:
        """Any texts will do: too few of them give no themes."""

    def _readable(self, documents: Documents, texts: Texts) -> np.ndarray:
        if texts.vectors is None:
            return super()._readable(documents, texts)
        return np.array([bool(text.strip()) for text in texts.texts], bool)

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        random = np.random.default_rng(self.seed)
        counts = documents.counts(len(self.vocabulary_))
        sample = np.flatnonzero(self._readable(documents, texts))
        self._typicality = np.zeros(len(texts), np.float32)
        if not len(sample):
            return Fit(np.zeros((len(texts), 0)), np.zeros((0, len(self.vocabulary_))))
        if len(sample) > self.most_clustered:
            sample = np.sort(random.choice(sample, self.most_clustered, replace=False))
        sampled_vectors = None if texts.vectors is None else texts.vectors[sample]
        self._space = FeatureSpace(counts[sample], sampled_vectors, random)
        self._known = self._space.features(counts[sample], sampled_vectors)
        self._neighbour_count = self._neighbourhood(len(sample))
        neighbours = self._known.neighbours_among(self._known, self._neighbour_count, self.threads)
        self._cluster(neighbours, random)

        shares = np.zeros((len(texts), self._affinity.shape[1]), np.float32)
        shares[sample], self._typicality[sample] = self._place(self._known.meaning, neighbours)
        rest = np.setdiff1d(np.flatnonzero(self._readable(documents, texts)), sample)
        for start in range(0, len(rest), _PLACED_AT_ONCE):
            rows = rest[start : start + _PLACED_AT_ONCE]
            vectors = None if texts.vectors is None else texts.vectors[rows]
            shares[rows], self._typicality[rows] = self._place_unseen(counts[rows], vectors)
        return Fit(shares, distinctive_words(counts, main_themes(shares), shares.shape[1]))

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        vectors = texts.vectors if self._space.reads_vectors else None
        return self._place_unseen(documents.counts(len(self.vocabulary_)), vectors)[0]

    def _neighbourhood(self, text_count: int) -> int:
        """Smaller for few texts, and no larger than a theme, which it would blur into the next."""
        size = min(0.85 * np.sqrt(text_count), text_count / max(self.k, 1))
        return int(np.clip(size, 2, _MOST_NEIGHBOURS))

    def _cluster(self, neighbours: csr_array, random: np.random.Generator) -> None:
        both_ways = neighbours.sign() + neighbours.sign().T
        points = self._known.meaning
        for _ in range(self.sweeps):
            points = unit_rows(both_ways @ points)
        tree = grow_tree(points, LEAVES if self.chooses_k else max(LEAVES, 3 * self.k), random)
        count = self.k
        if self.chooses_k:
            fewest, most = self.k_range
            others = both_ways - diags_array(both_ways.diagonal())
            count = choose_count(tree, others, fewest, min(most, len(points) // _TEXTS_PER_THEME))
        labels = tree.cut(count)[tree.leaf_of]
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        self._centres = unit_rows(membership(labels, labels.max() + 1) @ points)[largest_first]
        self._affinity = points @ self._centres.T

    def _place_unseen(
        self, counts: csr_array, vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        features = self._space.features(counts, vectors)
        neighbours = features.neighbours_among(self._known, self._neighbour_count, self.threads)
        return self._place(features.meaning, neighbours)

    def _place(self, meaning: np.ndarray, neighbours: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Each text's shares, from its neighbours; and its own cosine to its main theme."""
        weights = np.maximum(neighbours.sum(axis=1), 1e-12)[:, None]
        shares = np.exp(_SHARPNESS * (neighbours @ self._affinity / weights))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares, np.einsum("td,td->t", meaning, self._centres[shares.argmax(axis=1)])
