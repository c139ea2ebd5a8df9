"""Average-link clustering, made affordable by first gathering near-identical points."""

from typing import NamedTuple

import numpy as np

from models_core.text.tfidf import unit_rows
from models_core.themes.geometry import membership

LEAVES = 500


class Merge(NamedTuple):
    kept: int
    absorbed: int
    similarity: float


class Tree(NamedTuple):
    leaf_of: np.ndarray  # int (points,)
    sizes: np.ndarray  # (leaves,) how many points each holds
    similarity: np.ndarray  # (leaves, leaves) the mean cosine between their points
    merges: list[Merge]  # of leaves, the most similar first

    def cut(self, clusters: int) -> np.ndarray:
        """The cluster of each leaf, when there are that many (or every leaf alone)."""
        owner = np.arange(len(self.sizes))
        for kept, absorbed, _ in reversed(self.merges[: max(0, len(owner) - clusters)]):
            owner[absorbed] = owner[kept]
        return np.unique(owner, return_inverse=True)[1]


def grow_tree(points: np.ndarray, leaves: int, random: np.random.Generator) -> Tree:
    leaf_of = _gather(points, leaves, random) if len(points) > leaves else np.arange(len(points))
    sizes = np.bincount(leaf_of).astype(np.float64)
    means = membership(leaf_of, len(sizes)) @ points / sizes[:, None]
    similarity = means @ means.T
    return Tree(leaf_of, sizes, similarity, _merges(similarity.copy(), sizes.copy()))


def _gather(points: np.ndarray, groups: int, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means from a farthest-first start, which gives a small theme its own group."""
    # A projection is enough to choose the start, and six times cheaper.
    sketch = unit_rows(points @ random.standard_normal((points.shape[1], 64), np.float32))
    chosen = [int(random.integers(len(points)))]
    closeness = sketch @ sketch[chosen[0]]
    for _ in range(groups - 1):
        chosen.append(int(closeness.argmin()))
        np.maximum(closeness, sketch @ sketch[chosen[-1]], out=closeness)
    centres = points[chosen]
    for _ in range(4):
        labels = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(membership(labels, groups) @ points)
    return np.unique(labels, return_inverse=True)[1]


def _merges(similarity: np.ndarray, sizes: np.ndarray) -> list[Merge]:
    """scipy's `linkage` cannot start from groups of different sizes."""
    np.fill_diagonal(similarity, -np.inf)
    leaves = np.arange(len(sizes))
    partner = similarity.argmax(axis=1)
    merges = []
    for _ in leaves[1:]:
        kept = int(similarity[leaves, partner].argmax())
        absorbed = int(partner[kept])
        merges.append(Merge(kept, absorbed, float(similarity[kept, absorbed])))
        pair = [kept, absorbed]
        similarity[kept] = similarity[:, kept] = sizes[pair] @ similarity[pair] / sizes[pair].sum()
        similarity[absorbed] = similarity[:, absorbed] = -np.inf
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0
        # A mean of two similarities is never above both, so other partners stay the best.
        bereft = ((partner == kept) | (partner == absorbed)) & (sizes > 0)
        partner[bereft] = similarity[bereft].argmax(axis=1)
    return merges
