import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.comparison import (
    FEWEST_ARTICLES,
    best_match,
    coverage_similarities,
    leading_mix,
    s_similarity,
    share_difference,
)

topic_sets = st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=4)
THESE, THOSE = np.array([0.5, 0.3, 0.1, 0.1, 0]), np.array([0.1, 0.2, 0.3, 0.1, 0.3])
TRUE_OVERLAP = 2 * THESE @ THOSE / (THESE @ THESE + THOSE @ THOSE)


@pytest.mark.parametrize(
    ("topic", "others", "score"),
    [
        ("abc", ["xyz"], 0),
        ("abc", ["axy"], 0.5),
        ("abcdefghi", ["axyz", "abstuvwxyz"], 0.75),
        ("abc", ["abcde"], 1),
        ("a", ["abc"], 1),
    ],
)
def test_the_s_score_follows_the_papers_formula(topic, others, score):
    assert best_match(topic, others).score == pytest.approx(score)


@given(topic_sets, topic_sets)
def test_s_similarity_is_symmetric_and_one_for_the_same_topics(these, those):
    assert 0 <= s_similarity(these, those) == s_similarity(those, these) <= 1
    assert s_similarity(these, these) == 1
    assert s_similarity(these, []) is None


@pytest.mark.parametrize("sizes", [(15, 200), (80, 80)])
def test_coverage_similarity_is_near_the_truth_at_any_size_and_its_interval_holds_it(sizes):
    random = np.random.default_rng(0)
    found = [
        coverage_similarities(
            [random.multinomial(1, THESE, sizes[0]), random.multinomial(1, THOSE, sizes[1])]
        )[0, 1]
        for _ in range(300)
    ]

    assert np.mean([value for value, _, _ in found]) == pytest.approx(TRUE_OVERLAP, abs=0.03)
    assert 0.9 <= np.mean([low <= TRUE_OVERLAP <= high for _, low, high in found]) <= 0.99


def test_too_few_articles_give_no_number():
    first, second = np.eye(2)[[0] * FEWEST_ARTICLES], np.eye(2)[[1] * FEWEST_ARTICLES]
    found = coverage_similarities([first, second, first[1:], first])

    assert found[0, 2] is found[1, 2] is found[2, 3] is None
    assert (found[0, 1].value, found[0, 3].value) == (0, 1)


def test_the_interval_of_a_difference_matches_newcombes_example():
    assert share_difference(56, 70, 48, 80) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_a_mix_keeps_the_largest_shares_and_sums_to_one():
    topics, shares = leading_mix(np.array([[1, 2, 3, 4, 5, 6.0], [0] * 6]))

    assert topics[0].tolist() == [5, 4, 3, 2, 1]
    assert shares.sum(axis=1) == pytest.approx([1, 0])
