import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, fisher_exact

from models_core.statistics import discoveries, fisher_p_value, rises, share_difference


@pytest.mark.parametrize("seed", range(20))
def test_discoveries_are_those_of_scipy(seed):
    p_values = np.random.default_rng(seed).random(30) ** (1 + seed % 5)
    assert (discoveries(p_values, 0.1) == (false_discovery_control(p_values) <= 0.1)).all()


def test_no_tests_give_no_discoveries():
    assert discoveries([], 0.1).tolist() == []


def simulated_rises(seed, articles, earlier_shares, recent_shares):
    """The last quarter of the articles is recent."""
    random, of_recent = np.random.default_rng(seed), articles // 4
    recent = random.multinomial(of_recent, recent_shares)
    earlier = random.multinomial(articles - of_recent, earlier_shares)
    return rises(recent, of_recent, earlier, articles - of_recent) > 0


@pytest.mark.parametrize(("topics", "articles"), [(3, 40), (24, 500), (60, 6000)])
def test_unchanging_topics_are_seldom_called_rising(topics, articles):
    shares = 1 / np.arange(2, topics + 2)
    shares /= shares.sum()
    runs = [simulated_rises(seed, articles, shares, shares).any() for seed in range(200)]
    assert np.mean(runs) <= 0.1


def test_a_topic_that_doubles_from_a_tenth_is_found_among_2000_articles():
    earlier, recent = ([own, *[(1 - own) / 23] * 23] for own in (0.1, 0.2))
    assert np.mean([simulated_rises(seed, 2000, earlier, recent)[0] for seed in range(200)]) >= 0.8


def test_a_rise_is_scored_by_fishers_exact_test():
    [score] = rises(np.array([12]), 40, np.array([9]), 120)
    assert np.exp(-score) == pytest.approx(fisher_exact([[12, 28], [9, 111]], "greater").pvalue)


@given(st.integers(0, 40), st.integers(1, 40), st.integers(0, 400), st.integers(1, 400))
def test_fishers_test_agrees_with_scipy(count, rest, other_count, other_rest):
    expected = fisher_exact([[count, rest], [other_count, other_rest]]).pvalue
    found = fisher_p_value(count, count + rest, other_count, other_count + other_rest)
    assert found == pytest.approx(expected, rel=1e-5)


def test_the_interval_of_a_difference_matches_newcombes_example():
    assert share_difference(56, 70, 48, 80) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
