"""`AutoThemes`, and its similarity of sentence embeddings and TF-IDF."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import softmax

from models_core.text.tfidf import document_frequency, idf, sublinear_tf, tfidf, unit_rows
from models_core.text.vocabulary import Documents
from models_core.themes.algorithms import membership, nearest
from models_core.themes.auto.clustering import LEAVES, build_tree, choose_k, main_clusters
from models_core.themes.auto.mixture import Mixture
from models_core.themes.model import Fit, ThemeModel, main_themes
from models_core.themes.texts import Texts

_MOST_CHOSEN = 250
_TEXTS_PER_THEME = 2  # a chosen count leaves at least this many, on average
_BATCH_SIZE = 5000
_LATENT_DIMENSIONS = 200


class Tuning(NamedTuple):
    """What benchmarks/themes.py varies, leaving one set out."""

    neighbours: int = 12
    tfidf_weight: float = 0.3  # in the similarity that finds them
    nearly_best: float = 0.99  # of the best score, which the chosen count has to reach
    least_size: float = 0.25  # of a cluster, against an even share, where subjects overlap
    own_share: float = 0.7  # of a text's point in the mixture; the rest is its neighbours' mean
    shrinkage: float = 0.5  # of the mixture's covariance
    word_weight: float = 0.5  # in the mixture


class AutoThemes(ThemeModel):
    """Each text is averaged with its nearest neighbours, and the results are clustered.

    One short text is a noisy sample of its subject; its neighbourhood is a good one. `sweeps` is
    how often the averaging is repeated. With `k=None` the model chooses. Finding neighbours is
    quadratic, so past `most_clustered` texts a sample is clustered and the rest are placed.
    """

    default_k = None
    default_sweeps = 2
    min_documents = 2

    def __init__(
        self,
        k: int | None = None,
        *,
        most_clustered: int = 15_000,
        tuning: Tuning | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(k, **settings)
        self.most_clustered = most_clustered
        self.tuning = tuning or Tuning()

    def typicality(self) -> np.ndarray:
        return self._typicality

    def _check(self, documents: Documents) -> None:
        """Any texts will do: too few of them give no themes."""

    def _usable(self, documents: Documents, texts: Texts) -> np.ndarray:
        if texts.vectors is None:
            return super()._usable(documents, texts)
        return np.array([bool(terms) for terms in texts.terms], bool)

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
        key = "neighbours", self.seed, len(sample), self._neighbour_count, self.tuning.tfidf_weight
        if key not in texts.shared:
            texts.shared[key] = self._neighbours(self._known)
        scores = self._cluster(texts.shared[key], random)
        clusters = membership(scores.argmax(axis=1), scores.shape[1])
        self._centres = unit_rows(clusters @ self._known.embeddings)

        shares = np.zeros((len(texts), len(self._centres)), np.float32)
        shares[sample], self._typicality[sample] = self._assign(self._known, scores)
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
        return int(np.clip(size, 2, self.tuning.neighbours))

    def _neighbours(self, features: "Features") -> csr_array:
        """(these texts, the clustered ones): the similarity to each of the most similar."""
        known, weight = self._known, self.tuning.tfidf_weight
        known_words = known.words.T.tocsr() * np.float32(weight / (1 - weight))

        def similarities(rows: slice) -> np.ndarray:
            block = features.embeddings[rows] @ known.embeddings.T
            block += (features.words[rows] @ known_words).toarray()
            return block

        shape = len(features.embeddings), len(known.embeddings)
        return nearest(similarities, shape, self._neighbour_count, self.threads)

    def _cluster(self, neighbours: csr_array, random: np.random.Generator) -> np.ndarray:
        """Fits the mixture, and returns its scores for the clustered texts."""
        adjacency = neighbours.sign() + neighbours.sign().T
        others = adjacency - diags_array(adjacency.diagonal())
        points = self._known.embeddings
        for _ in range(self.sweeps):
            points = unit_rows(adjacency @ points)
        tree = build_tree(points, LEAVES if self.chooses_k else max(LEAVES, 3 * self.k), random)
        most = min(_MOST_CHOSEN, len(points) // _TEXTS_PER_THEME)
        count = self.k or choose_k(tree, others, most, self.tuning.nearly_best)
        labels = main_clusters(tree, count, self.tuning.least_size)[tree.leaf_of]
        centres = unit_rows(membership(labels, labels.max() + 1) @ points)
        labels = np.where(labels >= 0, labels, (points @ centres.T).argmax(axis=1))
        self._mixture = Mixture(self.tuning.shrinkage, self.tuning.word_weight)
        return self._mixture.fit_scores(*self._mixture_inputs(self._known, neighbours), labels)

    def _mixture_inputs(
        self, features: "Features", neighbours: csr_array
    ) -> tuple[np.ndarray, csr_array]:
        weights = np.maximum(neighbours.sum(axis=1), 1e-12)[:, None]
        around, share = neighbours @ self._known.embeddings / weights, self.tuning.own_share
        return share * features.embeddings + (1 - share) * around, features.words.sign()

    def _assign_unseen(
        self, counts: csr_array, vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        features = self._space.features(counts, vectors)
        inputs = self._mixture_inputs(features, self._neighbours(features))
        return self._assign(features, self._mixture.scores(*inputs))

    def _assign(self, features: "Features", scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's shares, and its cosine to its main theme."""
        centres = self._centres[scores.argmax(axis=1)]
        return softmax(scores, axis=1), np.einsum("td,td->t", features.embeddings, centres)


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


class FeatureSpace:
    """Embeddings come from sentence vectors or, without them, from latent semantic analysis."""

    def __init__(
        self,
        counts: csr_array,
        vectors: np.ndarray | None,
        random: np.random.Generator,
        dimensions: int = _LATENT_DIMENSIONS,
    ) -> None:
        self._idf = idf(document_frequency(counts), counts.shape[0]).astype(np.float32)
        self._axes = None
        if vectors is None:
            words = tfidf(sublinear_tf(counts), self._idf)
            self._axes = _main_axes(words, dimensions, random)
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


def _main_axes(words: csr_array, dimensions: int, random: np.random.Generator) -> np.ndarray:
    """(vocabulary, dimensions), by subspace iteration: scipy's solver takes longer to import."""
    axes = random.standard_normal((words.shape[1], min(dimensions, *words.shape)))
    for _ in range(3):
        axes = np.linalg.qr(words.T @ (words @ axes.astype(np.float32)))[0]
    return axes
