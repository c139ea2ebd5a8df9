import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from models_core.themes.algorithms import greedy_cover, nearest
from models_core.themes.cover import SemanticCover
from tests.models_core.themes.subjects import mixed


def test_each_round_takes_the_word_that_covers_most_of_what_is_left_and_all_its_ties():
    covers = csr_array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1]], dtype=float)
    assert list(greedy_cover(covers)) == [0, 2, 3]
    assert list(greedy_cover(covers, slack=0.25)) == [0]


@given(st.integers(0, 1000), st.sampled_from([0, 0.1, 0.5]))
def test_a_cover_leaves_at_most_the_slack_uncovered(seed, slack):
    random = np.random.default_rng(seed)
    covers = random.random((20, 12)) < 0.15
    covers[np.arange(20), random.integers(12, size=20)] = True
    chosen = list(greedy_cover(csr_array(covers.astype(float)), slack))
    assert len(chosen) == len(set(chosen))
    assert (~covers[:, chosen].any(axis=1)).sum() <= slack * 20


def test_slack_shortens_the_covers():
    texts, _ = mixed()
    full, partial = (SemanticCover(3, reach=1, slack=slack).fit(texts) for slack in (0, 0.6))
    assert sum(map(len, partial.covers_)) < sum(map(len, full.covers_))


def test_neighbours_found_in_blocks_are_those_of_the_whole_matrix():
    matrix = np.random.default_rng(0).random((2100, 1000), np.float32)
    found = nearest(lambda rows: matrix[rows], matrix.shape, 3, threads=2)
    assert np.array_equal(np.sort(found.data.reshape(-1, 3)), np.sort(matrix)[:, -3:])
    assert np.array_equal(found.data, matrix[found.tocoo().coords])
