import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from models_core.wordgraph.communities import leiden, louvain_levels, pageranks
from models_core.wordgraph.drawing import lay_out
from models_core.wordgraph.graph import WordGraph
from models_core.wordgraph.percolation import WorkLimitReached, percolate


def matrix(graph):
    return networkx.to_scipy_sparse_array(graph, nodelist=sorted(graph), dtype=float)


def as_sets(communities):
    return sorted(sorted(map(int, nodes)) for nodes in communities)


@given(st.integers(1, 30), st.floats(0.1, 0.7), st.integers(2, 6), st.integers(0, 1000))
def test_percolation_agrees_with_networkx_at_threshold_zero(size, density, k, seed):
    graph = networkx.gnp_random_graph(size, density, seed)

    assert as_sets(percolate(matrix(graph), k)) == as_sets(
        networkx.community.k_clique_communities(graph, k)
    )


def test_cliques_overlap_and_count_only_from_their_geometric_mean_weight():
    graph = networkx.Graph()
    graph.add_weighted_edges_from(
        [(0, 1, 1), (1, 2, 1), (0, 2, 8), (2, 3, 3), (3, 4, 3), (2, 4, 3)]
    )

    assert as_sets(percolate(matrix(graph), 3, intensity=2)) == [[0, 1, 2], [2, 3, 4]]
    assert as_sets(percolate(matrix(graph), 3, intensity=2.1)) == [[2, 3, 4]]


def test_percolation_says_so_when_a_graph_has_too_many_cliques():
    billions_of_cliques = networkx.complete_multipartite_graph(*[3] * 20)

    with pytest.raises(WorkLimitReached, match="work limit"):
        percolate(matrix(billions_of_cliques), 5, work_limit=100_000)


def test_louvains_levels_go_from_fine_to_coarse():
    levels = louvain_levels(matrix(networkx.ring_of_cliques(30, 4)), 1, seed=0)

    assert len(levels[0]) == 30 > len(levels[-1])


def test_a_seed_reproduces_leiden_within_one_process():
    adjacency = matrix(networkx.gnp_random_graph(200, 0.05, seed=1))
    first, other, again = (as_sets(leiden(adjacency, 1, seed)) for seed in (1, 2, 1))

    assert first == again != other


def test_ranks_are_pageranks_within_each_community_even_where_they_overlap():
    graph = networkx.karate_club_graph()
    word_graph = WordGraph([""] * 34, [""] * 34, matrix(graph), sparse.csr_array(np.ones((1, 34))))
    communities = [np.array([0, 1, 2, 3, 7, 13]), np.array([2, 8, 30, 32, 33])]

    for ranks, nodes in zip(pageranks(word_graph, communities).toarray(), communities, strict=True):
        expected = networkx.pagerank(graph.subgraph(nodes.tolist()))
        assert ranks[nodes] == pytest.approx([expected[node] for node in nodes], abs=1e-4)


def test_no_two_labels_overlap_or_leave_the_picture():
    adjacency = matrix(networkx.ring_of_cliques(5, 12))
    places, width, height = lay_out(adjacency, np.repeat(range(5), 12), [(100, 20)] * 60)
    apart = abs(np.array(places)[:, None] - places)

    assert ((apart < [100, 20]).all(axis=2) == np.eye(60)).all()
    assert all(0 <= x <= width - 100 and 10 <= y <= height - 10 for x, y in places)
