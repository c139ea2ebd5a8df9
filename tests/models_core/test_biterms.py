import math
from itertools import product

import numpy as np
import pytest

from models_core.biterms import (
    WINDOW,
    Biterms,
    BitermTopics,
    document_topics,
    feature_weights,
    fit_biterms,
    new_scratch,
    sweep_biterms,
    word_pairs,
)
from models_core.gibbs.draws import new_streams
from models_core.gibbs.words import count_words, shard_copy
from models_core.text.vocabulary import Documents


def planted(count):
    random = np.random.default_rng(0)
    return Documents.from_lists([n % 4 * 10 + random.integers(10, size=6) for n in range(count)])


def fit(documents, n_topics=4, **changes):
    settings = {"weighted": False, "sweeps": 40, "seed": 0, "workers": 1} | changes
    return fit_biterms(documents, 40, n_topics, topic_prior=1, word_prior=0.01, **settings)


def test_biterms_are_the_pairs_within_a_window_of_one_document():
    lists = [list(range(20)), [], [20], [21, 22]]
    expected = [(a, b) for words in lists for a in words for b in words if 0 < b - a < WINDOW]
    assert sorted(map(tuple, word_pairs(Documents.from_lists(lists), 0, 4).tolist())) == expected


def test_feature_weights_follow_the_papers_formula_up_to_scale():
    words = np.array([[0, 1], [1, 0], [0, 2], [3, 4]])
    common = (2 + math.log(3) + math.log(2)) / 2 * math.log(1 + 4 / 2)
    expected = np.array([common, common, (2 + math.log(3)) / 2 * math.log(5), math.log(5)])
    weights = feature_weights(words)
    assert weights / weights.mean() == pytest.approx(expected / expected.mean(), abs=0.04)


@pytest.mark.parametrize(("weights", "topics"), [([1, 1, 1], 40), ([2, 1, 3], 8)])
def test_a_biterm_is_drawn_by_the_published_formula(weights, topics):
    """The first biterm is redrawn again and again while the others stay put."""
    words, alpha, beta = np.array([[0, 0], [0, 1], [1, 2]], np.uint32), 0.7, 0.4
    biterms = Biterms(words, np.array(weights, np.float32), np.array([0, 3, topics - 1], np.uint32))
    tokens, shape = words.ravel(), (3, topics)
    counted = count_words(tokens, biterms.topics.repeat(2), shape, beta, biterms.weights.repeat(2))
    table, stream, scratch = shard_copy(counted, 3), new_streams(0, 1), new_scratch(topics, 1)
    drawn = []
    for _ in range(30_000):
        sweep_biterms(biterms, table, alpha, float(weights[0]), 0, 1, stream, scratch)
        drawn.append(biterms.topics[0])
    sizes, uses = np.zeros(topics), np.zeros(topics)
    sizes[[3, topics - 1]], uses[3] = weights[1:], weights[1]
    expected = (sizes + alpha) * (uses + beta) ** 2 / (2 * sizes + 3 * beta) ** 2
    assert np.bincount(drawn) / len(drawn) == pytest.approx(expected / expected.sum(), abs=0.006)


@pytest.mark.parametrize("weighted", [False, True])
def test_planted_topics_are_recovered(weighted):
    documents = planted(400)
    main = document_topics(documents, fit(documents, 8, weighted=weighted)).argmax(axis=1)
    for one, other in product(range(4), repeat=2):
        assert (one == other) == bool(set(main[one::4]) & set(main[other::4]))


def test_a_seed_gives_the_same_topics_on_any_number_of_cores():
    documents = planted(2000)
    one, two, other = (
        fit(documents, sweeps=3, **changes).word_probabilities
        for changes in ({}, {"workers": 2}, {"seed": 1})
    )
    np.testing.assert_array_equal(one, two)
    assert not np.array_equal(one, other)


def test_a_documents_topics_average_its_biterms():
    words = np.array([[0.6, 0.1], [0.3, 0.2], [0.1, 0.7]], np.float32)
    topics = BitermTopics(words, np.array([0.25, 0.75], np.float32))
    joint = np.array(
        [words[a] * words[b] * topics.topic_shares for a, b in [(0, 1), (0, 2), (1, 2)]]
    )
    expected = [(joint / joint.sum(axis=1, keepdims=True)).mean(axis=0), [2 / 3, 1 / 3], [0, 0]]
    found = document_topics(Documents.from_lists([[0, 1, 2], [0], []]), topics)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_texts_of_one_word_each_are_refused_with_the_reason():
    with pytest.raises(ValueError, match="pairs of words"):
        fit(Documents.from_lists([[1], [2]]))
