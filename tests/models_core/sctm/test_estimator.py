import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from models_core.gibbs.shards import shard_count
from models_core.sctm.corpus import ThreadWords
from models_core.sctm.estimator import SCTM
from models_core.sctm.lda import LDA
from models_core.sctm.settings import Settings

TOPICS, TOPIC_WORDS = 6, 12
CHATTER = TOPICS  # the block of words that belongs to no topic
VOCABULARY = (TOPICS + 1) * TOPIC_WORDS
SETTINGS = Settings(n_topics=10, n_vectors=3, word_prior=0.1, sweeps=200, averaged_sweeps=50)
SHORT_RUN = replace(SETTINGS, sweeps=20)


def block_words(random, block, count):
    return (block * TOPIC_WORDS + random.integers(TOPIC_WORDS, size=count)).tolist()


def planted_threads(seed, count):
    """Sentences on three topics; comment i is about sentence i, and the last is off_topic."""
    random, threads = np.random.default_rng(seed), []
    for _ in range(count):
        topics = random.choice(TOPICS, 3, replace=False)
        comments = [block_words(random, k, 12) + block_words(random, CHATTER, 2) for k in topics]
        sentences = [block_words(random, k, 15) for k in topics]
        threads.append(ThreadWords(sentences, [*comments, block_words(random, CHATTER, 14)]))
    return threads


def assert_same(first, second):
    for left, right in zip(first, second, strict=True):
        np.testing.assert_array_equal(left, right)


@pytest.fixture(scope="module")
def model():
    return SCTM(SETTINGS, seed=3).fit(planted_threads(0, 120), VOCABULARY)


def test_planted_topics_are_recovered(model):
    by_block = model.word_probabilities_.reshape(SETTINGS.n_topics, -1, TOPIC_WORDS).sum(axis=2)
    assert (by_block[:, :TOPICS].max(axis=0) > 0.95).all()
    assert model.irrelevant_probabilities_[-TOPIC_WORDS:].sum() > 0.95


@pytest.mark.parametrize("unseen", [False, True])
def test_planted_links_and_chatter_are_recovered(model, unseen):
    posterior = model.transform(planted_threads(1, 40)) if unseen else model.posterior_
    selectors = np.array([thread.selectors[:3] for thread in posterior])
    assert ((selectors > 0.5) == np.eye(3, dtype=bool)).mean() > 0.95
    irrelevant = np.mean([thread.irrelevant_share for thread in posterior], axis=0)
    assert irrelevant == pytest.approx([2 / 14] * 3 + [1], abs=0.05)


def test_topics_become_sparse(model):
    assert (model.to_arrays()["counts"][:, :-1] < 0).mean() > 0.6


def test_corr_lda_selects_every_sentence_and_finds_nothing_irrelevant():
    settings = Settings.corr_lda(n_topics=8, sweeps=20)
    for thread in SCTM(settings).fit(planted_threads(0, 5), VOCABULARY).posterior_:
        assert (thread.selectors == 1).all()
        assert not thread.irrelevant_share.any()


def test_a_seed_gives_the_same_run_on_any_number_of_cores():
    threads = planted_threads(0, 120)
    tokens = sum(len(words) for thread in threads for part in thread for words in part)
    assert shard_count(tokens) > 1
    one, three, other = (
        SCTM(SHORT_RUN, seed=seed, workers=workers).fit(threads, VOCABULARY)
        for seed, workers in [(5, 1), (5, 3), (6, 1)]
    )
    np.testing.assert_array_equal(one.word_probabilities_, three.word_probabilities_)
    assert_same(one.posterior_[-1], three.posterior_[-1])
    assert not np.array_equal(one.word_probabilities_, other.word_probabilities_)


def test_shards_lose_no_token_and_use_no_word_that_is_off(model):
    threads = planted_threads(0, 120)
    words = [word for thread in threads for part in thread for words in part for word in words]
    counts = np.maximum(model.to_arrays()["counts"], 0)
    np.testing.assert_array_equal(counts.sum(axis=1), np.bincount(words))


def test_a_folded_in_thread_does_not_depend_on_the_others_in_the_call(model):
    threads = planted_threads(2, 7)
    assert_same(model.transform(threads)[4], model.transform(threads[4:5])[0])


def test_a_saved_model_reads_threads_as_the_fitted_one_does(model):
    file = io.BytesIO()
    np.savez(file, **model.to_arrays())
    file.seek(0)
    loaded, threads = SCTM.from_arrays(np.load(file)), planted_threads(2, 1)
    assert loaded.settings == model.settings
    assert_same(loaded.transform(threads)[0], model.transform(threads)[0])


def test_twenty_thousand_comments_on_one_article_overflow_nothing(model):
    sentences, comments = planted_threads(3, 1)[0]
    thread = model.transform([ThreadWords(sentences, comments[:2] * 10_000)], sweeps=20)[0]
    assert all(np.isfinite(part).all() for part in thread)
    blocks = model.word_probabilities_.argmax(axis=1) // TOPIC_WORDS
    planted = [comment[0] // TOPIC_WORDS for comment in comments[:2]] * 10_000
    assert (blocks[thread.comment_topics.argmax(axis=1)] == planted).mean() > 0.95


def test_a_pull_too_strong_for_floats_still_moves_words_to_the_topic_that_comments_use():
    """Word 1 fits both topics alike, but thousands of comments use only topic 0."""
    arrays = SCTM(Settings.corr_lda(n_topics=2, sweeps=1)).fit([], 3).to_arrays()
    counts = np.array([[900, 0, 0], [900, 900, 0], [0, 900, 0]])
    model = SCTM.from_arrays(arrays | {"counts": counts})
    thread = ThreadWords([[0], [1] * 6, [2] * 30], [[0, 0, 0]] * 3000)
    assert model.transform([thread], sweeps=4)[0].sentence_topics[1, 0] == 1


word_lists = st.lists(st.lists(st.integers(0, 5), max_size=4), max_size=3)


@hypothesis_settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.builds(ThreadWords, word_lists, word_lists), max_size=3), st.booleans())
def test_shares_sum_to_one_or_are_zero_where_there_are_no_words(threads, plain):
    settings = Settings.corr_lda(n_topics=3, sweeps=8) if plain else Settings(n_topics=3, sweeps=8)
    model = SCTM(settings, workers=1).fit(threads, 6)
    assert (model.word_probabilities_ > 0).all()
    for posterior in (model.posterior_, model.transform(threads, sweeps=4)):
        for (sentences, comments), found in zip(threads, posterior, strict=True):
            worded = np.array([bool(words) for words in sentences], bool)
            read = np.array([bool(words) and worded.any() for words in comments], bool)
            np.testing.assert_allclose(found.sentence_topics.sum(axis=1), worded, atol=1e-5)
            np.testing.assert_allclose(found.sentence_vectors.sum(axis=1), worded, atol=1e-5)
            shares = found.comment_topics.sum(axis=1) + found.irrelevant_share
            np.testing.assert_allclose(shares, read, atol=1e-5)
            np.testing.assert_array_equal(found.selectors > 0, np.outer(read, worded))


def test_progress_is_reported_and_can_cancel():
    def stop_at_three(done, total):
        if done == 3:
            raise KeyboardInterrupt(total)

    with pytest.raises(KeyboardInterrupt, match="20"):
        SCTM(SHORT_RUN).fit(planted_threads(0, 2), VOCABULARY, stop_at_three)


@pytest.mark.parametrize("word", [-1, VOCABULARY])
def test_a_word_outside_the_vocabulary_is_refused(model, word):
    with pytest.raises(ValueError, match="Word ids must be from 0 to 83"):
        model.transform([ThreadWords([[0]], [[word]])])


@pytest.mark.parametrize(
    "change", [{"n_topics": 0}, {"word_prior": 0}, {"selection_rate": 0}, {"stick_prior": (1, -1)}]
)
def test_impossible_settings_are_refused(change):
    with pytest.raises(ValueError, match="must be"):
        Settings(**change)


def test_lda_groups_planted_documents_and_places_unseen_ones():
    random = np.random.default_rng(0)
    documents = [block_words(random, block, 8) for block in [0, 1, 2] * 40]
    lda = LDA(3, sweeps=60).fit([*documents, []], VOCABULARY)
    main = lda.document_topics_[:-1].argmax(axis=1)
    assert sorted(main[:3]) == [0, 1, 2]
    assert (main.reshape(-1, 3) == main[:3]).all()
    assert not lda.document_topics_[-1].any()
    assert lda.transform([block_words(random, 1, 5)]).argmax() == main[1]
