from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from models_core.wordgraph import edges

SIZE = 7
groups = st.lists(
    st.lists(st.integers(0, SIZE - 1), min_size=1, max_size=8), min_size=1, max_size=8
)


def in_articles(articles):
    holds = [[node in article for node in range(SIZE)] for article in articles]
    return edges.articles_in_common(sparse.csr_array(np.array(holds, np.float32)))


def weights(adjacency):
    assert (adjacency != adjacency.T).nnz == 0
    return dict(sparse.triu(adjacency).todok().items())


@given(groups)
def test_a_raw_weight_is_the_number_of_articles_in_common(articles):
    expected = Counter(pair for nodes in articles for pair in combinations(sorted(set(nodes)), 2))

    assert weights(edges.raw_weights(in_articles(articles))) == expected


@given(groups, st.integers(2, 5))
def test_a_window_counts_near_pairs_and_never_crosses_a_sentence(sentences, window):
    expected = Counter(
        tuple(sorted((nodes[a], nodes[b])))
        for nodes in sentences
        for a, b in combinations(range(len(nodes)), 2)
        if b - a < window and nodes[a] != nodes[b]
    )
    sentence = np.repeat(range(len(sentences)), [len(nodes) for nodes in sentences])
    counts = edges.within_window(np.concatenate(sentences), sentence, SIZE, window)

    assert weights(edges.raw_weights(counts)) == expected


def test_an_association_weight_is_npmi_times_the_log_of_the_count():
    articles = [[0, 1]] * 4 + [[0]] * 6 + [[1, 2]] + [[3]] * 188
    npmi = np.log((4 / 200) / (10 / 200 * 5 / 200)) / -np.log(4 / 200)

    found = weights(edges.association_weights(in_articles(articles), neighbours=3, least=2))

    assert found == {(0, 1): pytest.approx(npmi * np.log(5))}


@given(groups)
def test_pruning_keeps_each_nodes_best_edge_however_the_rows_are_cut(articles):
    whole = edges.association_weights(in_articles(articles), SIZE, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edges, "_PAIRS_IN_A_BLOCK", 5)
        pruned = edges.association_weights(in_articles(articles), 1, 1)

    assert len(weights(pruned)) <= SIZE
    assert pruned.toarray().max(axis=1) == pytest.approx(whole.toarray().max(axis=1))
