"""Average-linkage clustering of k-means micro-clusters, and the choice of where to cut it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models_core.text.tfidf import unit_rows
from models_core.themes.algorithms import membership

LEAVES = 500
# Near Kaufman and Rousseeuw's marks for a "reasonable" and a "strong" structure.
_REASONABLE_SILHOUETTE = 0.45
_STRONG_SILHOUETTE = 0.7
# Averaging neighbours makes clumps even within one subject. Clusters this alike are never parted.
_SAME_SUBJECT = 0.45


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


def build_tree(points: np.ndarray, leaves: int, random: np.random.Generator) -> Tree:
    leaf_of = _micro_clusters(points, leaves, random)
    sizes = np.bincount(leaf_of).astype(np.float64)
    means = membership(leaf_of, len(sizes)) @ points / sizes[:, None]
    similarity = means @ means.T
    return Tree(leaf_of, sizes, similarity, _merges(similarity.copy(), sizes.copy()))


def _micro_clusters(points: np.ndarray, groups: int, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means from a farthest-first start, which gives a small theme its own group."""
    if len(points) <= groups:
        return np.arange(len(points))
    # A projection is enough to choose the start, and six times cheaper.
    sketch = unit_rows(points @ random.standard_normal((points.shape[1], 64), np.float32))
    chosen = [int(random.integers(len(points)))]
    similarity = sketch @ sketch[chosen[0]]
    for _ in range(groups - 1):
        chosen.append(int(similarity.argmin()))
        np.maximum(similarity, sketch @ sketch[chosen[-1]], out=similarity)
    centres = points[chosen]
    for _ in range(4):
        labels = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(membership(labels, groups) @ points)
    return np.unique(labels, return_inverse=True)[1]


def _merges(similarity: np.ndarray, sizes: np.ndarray) -> list[Merge]:
    """Average linkage of weighted points, which SciPy's `linkage` does not take.

    Without the weights, NMI on SearchSnippets without the encoder falls from 0.64 to 0.53.
    """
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
        stale = ((partner == kept) | (partner == absorbed)) & (sizes > 0)
        partner[stale] = similarity[stale].argmax(axis=1)
    return merges


def choose_k(tree: Tree, neighbours: csr_array, most: int, nearly_best: float) -> int:
    """Where to cut the tree.

    Texts about distinct events fall into islands, and the silhouette peaks at their number.
    Conversation is a continuum, where the silhouette stays low and only creeps up with the count;
    there the measure is modularity, how well a cut keeps neighbours together. Either way the
    answer is the fewest themes that do nearly as well as any number.
    """
    most = min(most, 1 + sum(merge.similarity < _SAME_SUBJECT for merge in tree.merges))
    if most < 2:
        return 1
    by_leaf = membership(tree.leaf_of, len(tree.sizes))
    links = by_leaf @ neighbours @ by_leaf.T
    counts = np.unique(np.geomspace(2, most, 60).round().astype(int))
    cuts = [tree.cut(count) for count in counts]
    silhouettes = np.array([_silhouette(tree, cut) for cut in cuts])
    modularities = np.array([_modularity(links, cut) for cut in cuts])
    are_islands = (
        silhouettes[modularities.argmax()] >= _REASONABLE_SILHOUETTE
        or silhouettes.max() >= _STRONG_SILHOUETTE
    )
    scores = silhouettes if are_islands else modularities
    if scores.max() <= 0:
        return 1
    return int(counts[(scores >= nearly_best * scores.max()).argmax()])


def main_clusters(tree: Tree, count: int, least_size: float) -> np.ndarray:
    """The cluster of each leaf, or -1 for an outlier.

    Where subjects overlap, average linkage spends clusters on outliers and merges large subjects.
    There the tree is cut deeper, until `count` clusters have `least_size` times an even share.
    """
    cut = tree.cut(count)
    if not 1 < count < len(cut) or _silhouette(tree, cut) >= _REASONABLE_SILHOUETTE:
        return cut
    least, most_found = least_size * tree.sizes.sum() / count, 0
    for deeper in map(tree.cut, range(count, len(cut) + 1)):
        found = int((np.bincount(deeper, tree.sizes) >= least).sum())
        if found > most_found:
            cut, most_found = deeper, found
        if found >= count:
            break
    ranks = np.argsort(np.argsort(-np.bincount(cut, tree.sizes), kind="stable"))[cut]
    return np.where(ranks < count, ranks, -1)


def _silhouette(tree: Tree, cut: np.ndarray) -> float:
    clusters = membership(cut, cut.max() + 1) * tree.sizes
    distances = 1 - (clusters @ tree.similarity).T / clusters.sum(axis=1)
    leaves = np.arange(len(cut))
    own = distances[leaves, cut]
    distances[leaves, cut] = np.inf
    other = distances.min(axis=1)
    widths = (other - own) / np.maximum(np.maximum(own, other), 1e-6)
    return float(np.average(widths, weights=tree.sizes))


def _modularity(links: csr_array, cut: np.ndarray) -> float:
    clusters = membership(cut, cut.max() + 1)
    between = clusters @ links @ clusters.T / max(links.sum(), 1e-12)
    return float(between.trace() - between.sum(axis=0) @ between.sum(axis=1))
