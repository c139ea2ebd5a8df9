import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.comparison import (
    FEWEST_ARTICLES,
    best_match,
    coverage_similarities,
    leading_mix,
    map_positions,
    s_similarity,
)
from models_core.statistics import FALSE_DISCOVERY_RATE, discoveries

topic_sets = st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=4)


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


def planted(apart, topics):
    """Two outlets' true shares, from the same (0) to no topic in common (1), and the measure."""
    even, odd = ((np.arange(topics) % 2 == side) / np.arange(1, topics + 1) for side in (0, 1))
    even, odd = even / even.sum(), odd / odd.sum()
    these, those = ((even + odd + sign * apart * (even - odd)) / 2 for sign in (1, -1))
    return these, those, 1 - np.linalg.norm(these - those) / (these @ these + those @ those) ** 0.5


@pytest.mark.parametrize("apart", [0, 0.05, 0.35, 0.85, 1])
@pytest.mark.parametrize(("topics", "sizes"), [(24, (8, 8)), (6, (15, 200)), (24, (400, 300))])
def test_the_interval_of_a_similarity_holds_the_truth(apart, topics, sizes):
    *shares, truth = planted(apart, topics)
    random = np.random.default_rng(0)
    found = [
        coverage_similarities([*map(random.multinomial, (1, 1), shares, sizes)])[0, 1]
        for _ in range(150)
    ]

    assert np.mean([each.low - 1e-9 <= truth <= each.high + 1e-9 for each in found]) >= 0.9
    assert max(each.value for each in found) < 0.995
    if min(sizes) > 100:
        assert np.mean([each.high - each.low for each in found]) < 0.3
        assert np.mean([each.value for each in found]) == pytest.approx(truth, abs=0.08)


def test_like_outlets_are_seldom_told_apart_and_an_unlike_one_is():
    these, those, _ = planted(0.35, 24)
    random, false_shares, powers = np.random.default_rng(0), [], []
    for _ in range(60):
        outlets = [random.multinomial(1, these, size) for size in (10, 30, 60, 100, 200, 400)]
        found = coverage_similarities([*outlets, random.multinomial(1, those, 200)])
        told = discoveries([each.p_value for each in found.values()], FALSE_DISCOVERY_RATE)
        is_real = np.array([6 in pair for pair in found])
        false_shares.append((told & ~is_real).sum() / max(1, told.sum()))
        powers.append(told[is_real].mean())

    assert np.mean(false_shares) <= FALSE_DISCOVERY_RATE
    assert np.mean(powers) > 0.7


def test_outlets_that_each_write_on_one_topic_alone_get_a_figure_below_one():
    found = coverage_similarities([np.eye(2)[[0] * 10]] * 2)[0, 1]
    assert found.low < found.value < 0.995
    assert found.high == found.p_value == 1


def test_a_map_keeps_distances_that_fit_on_a_plane():
    points = np.random.default_rng(0).uniform(0, 0.5, (12, 2))
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    placed, fit = map_positions(1 - apart)

    assert np.linalg.norm(placed[:, None] - placed, axis=2) == pytest.approx(apart, abs=1e-6)
    assert fit == pytest.approx(1)


def test_too_few_articles_give_no_number():
    first, second = np.eye(2)[[0] * FEWEST_ARTICLES], np.eye(2)[[1] * FEWEST_ARTICLES]
    found = coverage_similarities([first, second, first[1:], first])

    assert found[0, 2] is found[1, 2] is found[2, 3] is None
    assert (found[0, 1].low, found[0, 3].high) == (0, 1)


def test_a_mix_keeps_the_largest_shares_and_sums_to_one():
    topics, shares = leading_mix(np.array([[1, 2, 3, 4, 5, 6.0], [0] * 6]))

    assert topics[0].tolist() == [5, 4, 3, 2, 1]
    assert shares.sum(axis=1) == pytest.approx([1, 0])
