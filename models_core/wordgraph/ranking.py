"""The order of the words within each community."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models_core.wordgraph.graph import WordGraph

_DAMPING = 0.85
_ITERATIONS = 50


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
