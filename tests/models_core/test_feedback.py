import numpy as np
import pytest

from models_core.feedback import try_layer, would_overrule


def verdicts(seed, count=400, articles=8):
    """Scores, vectors and articles, and which verdicts the vectors set apart."""
    draw = np.random.default_rng(seed)
    is_odd = draw.random(count) < 0.2
    vectors = draw.normal(0, 0.1, (count, 32))
    vectors[:, 0] += is_odd
    return draw.random(count), vectors, is_odd, np.arange(count) % articles


@pytest.mark.parametrize("seed", range(3))
def test_a_habit_of_the_editors_is_learned_and_holds_on_new_threads(seed):
    trial = try_layer(*verdicts(seed))
    scores, vectors, is_odd, _ = verdicts(seed + 100)
    assert trial.mistakes < trial.corrections / 5
    assert np.mean((would_overrule(trial.weights, scores, vectors) > 0.5) == is_odd) > 0.97


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.8, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_random_corrections_leave_the_layer_unused(seed, share):
    scores, vectors, _, articles = verdicts(seed)
    trial = try_layer(
        scores, vectors, np.random.default_rng(seed + 9).random(400) < share, articles
    )
    assert trial.mistakes is not None
    assert trial.weights is None


@pytest.mark.parametrize("size", [{"count": 50}, {"articles": 2}])
def test_too_few_corrections_or_articles_are_not_tried(size):
    assert try_layer(*verdicts(0, **size))[2:] == (None, None)


def test_what_holds_only_within_each_article_is_not_used():
    scores, _, is_odd, articles = verdicts(0)
    assert (
        try_layer(scores, np.eye(8)[articles] * is_odd[:, None], is_odd, articles).weights is None
    )
