"""How many themes there are."""

import numpy as np
from scipy.sparse import csr_array

from models_core.themes.auto.tree import Tree
from models_core.themes.geometry import membership

# Near Kaufman and Rousseeuw's marks for a "reasonable" and a "strong" structure.
_REASONABLE_SILHOUETTE = 0.45
_STRONG_SILHOUETTE = 0.7
_NEARLY_BEST = 0.96
# Averaging neighbours makes clumps even within one subject. Clusters this alike are never parted.
_SAME_SUBJECT = 0.45


def choose_count(tree: Tree, neighbours: csr_array, fewest: int, most: int) -> int:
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
    counts = np.unique(np.geomspace(np.clip(fewest, 2, most), most, 60).round().astype(int))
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
    return int(counts[(scores >= _NEARLY_BEST * scores.max()).argmax()])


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
