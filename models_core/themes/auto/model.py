"""`AutoThemes`, and its similarity of sentence embeddings and TF-IDF."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf, unit_rows
from models_core.text.vocabulary import Documents
from models_core.themes.algorithms import membership, nearest
from models_core.themes.auto.clustering import LEAVES, build_tree, choose_k
from models_core.themes.model import Fit, ThemeModel, main_themes
from models_core.themes.texts import Texts

_MOST_NEIGHBOURS = 12
_TEXTS_PER_THEME = 4  # a chosen count leaves at least this many, on average
_BATCH_SIZE = 5000
_INVERSE_TEMPERATURE = 20  # of the softmax that turns cosines into shares
_TFIDF_WEIGHT = np.float32(0.3)
_LATENT_DIMENSIONS = 200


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

    def _usable(self, documents: Documents, texts: Texts) -> np.ndarray:
        if texts.vectors is None:
            return super()._usable(documents, texts)
        return np.array([bool(text.strip()) for text in texts.texts], bool)

    def _fit(self, documents: Documents, texts: Texts) -> Fit:
        random = np.random.default_rng(self.seed)
        counts = documents.counts(len(self.vocabulary_))
        sample = np.flatnonzero(self._usable(documents, texts))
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
        shares[sample], self._typicality[sample] = self._assign(self._known.embeddings, neighbours)
        rest = np.setdiff1d(np.flatnonzero(self._usable(documents, texts)), sample)
        for start in range(0, len(rest), _BATCH_SIZE):
            rows = rest[start : start + _BATCH_SIZE]
            vectors = None if texts.vectors is None else texts.vectors[rows]
            shares[rows], self._typicality[rows] = self._assign_unseen(counts[rows], vectors)
        return Fit(shares, _distinctive_words(counts, main_themes(shares), shares.shape[1]))

    def _transform(self, documents: Documents, texts: Texts) -> np.ndarray:
        vectors = texts.vectors if self._space.reads_vectors else None
        return self._assign_unseen(documents.counts(len(self.vocabulary_)), vectors)[0]

    def _neighbourhood(self, text_count: int) -> int:
        """Smaller for few texts, and no larger than a theme, which it would blur into the next."""
        size = min(0.85 * np.sqrt(text_count), text_count / max(self.k, 1))
        return int(np.clip(size, 2, _MOST_NEIGHBOURS))

    def _cluster(self, neighbours: csr_array, random: np.random.Generator) -> None:
        adjacency = neighbours.sign() + neighbours.sign().T
        points = self._known.embeddings
        for _ in range(self.sweeps):
            points = unit_rows(adjacency @ points)
        tree = build_tree(points, LEAVES if self.chooses_k else max(LEAVES, 3 * self.k), random)
        count = self.k
        if self.chooses_k:
            fewest, most = self.k_range
            others = adjacency - diags_array(adjacency.diagonal())
            count = choose_k(tree, others, fewest, min(most, len(points) // _TEXTS_PER_THEME))
        labels = tree.cut(count)[tree.leaf_of]
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        self._centres = unit_rows(membership(labels, labels.max() + 1) @ points)[largest_first]
        self._affinity = points @ self._centres.T

    def _assign_unseen(
        self, counts: csr_array, vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        features = self._space.features(counts, vectors)
        neighbours = features.neighbours_among(self._known, self._neighbour_count, self.threads)
        return self._assign(features.embeddings, neighbours)

    def _assign(
        self, embeddings: np.ndarray, neighbours: csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's shares, from its neighbours; and its own cosine to its main theme."""
        weights = np.maximum(neighbours.sum(axis=1), 1e-12)[:, None]
        shares = np.exp(_INVERSE_TEMPERATURE * (neighbours @ self._affinity / weights))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares, np.einsum("td,td->t", embeddings, self._centres[shares.argmax(axis=1)])


def _distinctive_words(counts: csr_array, labels: np.ndarray, clusters: int) -> np.ndarray:
    """(clusters, vocabulary): the share of its texts that have a word × the log of the lift."""
    members = membership(labels, clusters)
    inside = (members @ counts.sign()).toarray()
    sizes = members.sum(axis=1)[:, None]
    share = inside / np.maximum(sizes, 1)
    elsewhere = (inside.sum(axis=0) - inside + 1) / (sizes.sum() - sizes + 1)
    return share * np.log1p(share / elsewhere)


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
