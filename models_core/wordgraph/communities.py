"""Groups of closely linked nodes, each an array of node numbers, and the rank of their words."""

import ctypes
import sys
import threading
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models_core.wordgraph.graph import WordGraph
from models_core.wordgraph.percolation import percolate
from models_core.wordgraph.settings import Settings

# scikit-network's Leiden draws from the C library's rand(), which its own seed does not reach.
_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
_c_random_lock = threading.Lock()

_DAMPING = 0.85
_ITERATIONS = 50


def find_communities(
    adjacency: sparse.csr_array, settings: Settings, resolution: float
) -> list[np.ndarray]:
    if not adjacency.nnz:
        return []
    if settings.method == "cpm":
        return percolate(adjacency, settings.clique_size, settings.intensity)
    if settings.method == "leiden":
        return leiden(adjacency, resolution, settings.seed)
    levels = louvain_levels(adjacency, resolution, settings.seed)
    return levels[-1 if settings.level is None else min(settings.level, len(levels) - 1)]


def leiden(adjacency: sparse.csr_array, resolution: float, seed: int) -> list[np.ndarray]:
    from sknetwork.clustering import Leiden

    # It takes only the older matrix class, with 32-bit indices.
    indices, starts = sparse.safely_cast_index_arrays(adjacency, np.int32)
    matrix = sparse.csr_matrix((adjacency.data, indices, starts), shape=adjacency.shape)
    algorithm = Leiden(resolution=resolution, return_probs=False, return_aggregate=False)
    with _c_random_lock:
        _C_LIBRARY.srand((seed + 1) % 2**31)
        return _groups(algorithm.fit_predict(matrix))


def louvain_levels(
    adjacency: sparse.csr_array, resolution: float, seed: int
) -> list[list[np.ndarray]]:
    """The communities at each level of the dendrogram, from fine to coarse."""
    import community
    import networkx

    graph = networkx.from_scipy_sparse_array(adjacency.astype(float))
    dendrogram = community.generate_dendrogram(
        graph, resolution=resolution, random_state=seed % 2**32
    )
    levels = (community.partition_at_level(dendrogram, level) for level in range(len(dendrogram)))
    return [_groups(np.array([labels[node] for node in graph])) for labels in levels]


def _groups(labels: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def pageranks(graph: WordGraph, communities: Sequence[np.ndarray]) -> sparse.csr_array:
    """(communities, nodes): each node's PageRank within each of its communities.

    The walk restarts at words in proportion to their TF-IDF mass, which also orders the words of
    a clique, where plain PageRank ties. All communities are walked at once, as one graph with a
    copy of a node for each community that holds it.
    """
    node = np.concatenate(communities)
    community = np.repeat(np.arange(len(communities)), [len(members) for members in communities])
    links = graph.adjacency[node][:, node].tocoo()
    inside = community[links.row] == community[links.col]
    within = sparse.csr_array(
        (links.data[inside], (links.row[inside], links.col[inside])), shape=links.shape
    )
    strength = within.sum(axis=1)
    strength[strength == 0] = 1
    mass = graph.tfidf.sum(axis=0)[node]
    rank = restart = mass / np.bincount(community, mass)[community]
    for _ in range(_ITERATIONS):
        rank = (1 - _DAMPING) * restart + _DAMPING * (within @ (rank / strength))
    rank /= np.bincount(community, rank)[community]
    return sparse.csr_array((rank, (community, node)), shape=(len(communities), len(graph.terms)))
