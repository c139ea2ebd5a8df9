"""The topic (z) of each article word."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.lanes import LANES, Lanes, add, load, multiply, spread, store, with_lane
from models_core.gibbs.words import WordTable, look_ahead, move_token, probability_without_token
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.pull import (
    STEEPEST_PLAIN_GAIN,
    change_offer,
    gather_pull,
    level_gains,
    release_pull,
)
from models_core.sctm.kernels.spans import clear, fill, tokens_of
from models_core.sctm.kernels.vectors import sample_vectors
from models_core.sctm.state import ArticleCounts, Priors, State, Thread, Workspace


@inlined
def sample_article(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    thread: Thread,
    stream: np.ndarray,
) -> None:
    _count_article(corpus, state, work.article, thread)
    for sentence in range(thread.sentences):
        tokens = tokens_of(corpus.sentence_starts, thread.first_sentence + sentence)
        if len(work.article.vector_sizes) > 1:
            sample_vectors(state, work.article, priors, tokens, stream)
        # Each call is compiled for its constant, so that LDA's loop has no trace of comments.
        if thread.comments:
            _sample_topics(corpus, state, table, priors, work, thread, sentence, stream, True)
        else:
            _sample_topics(corpus, state, table, priors, work, thread, sentence, stream, False)


@inlined
def _sample_topics(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    thread: Thread,
    sentence: int,
    stream: np.ndarray,
    has_comments: bool,
) -> None:
    weights, pull = work.article.topic_weights, work.pull
    selecting, steepest = 0, 0.0
    if has_comments:
        selecting, steepest = gather_pull(pull, work.comments, state.selected, thread, sentence)
    for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
        look_ahead(table, corpus.article_words, token)
        word, old = corpus.article_words[token], state.article_topics[token]
        mix = work.article.vector_topics[state.article_vectors[token]]
        preference = np.float32(mix[old] - 1) + priors.topic
        staying = probability_without_token(table, word, old) * preference
        if selecting:
            level = level_gains(pull, table, word) if steepest > STEEPEST_PLAIN_GAIN else 0.0
            staying *= np.float32(math.exp(pull.log_loss[old] - level))
        sums = weigh_topics(weights, table, word, mix, priors.topic, pull.gain, old)
        new = redraw(weights, sums, old, staying, uniform(stream))
        if new == old:
            continue
        state.article_topics[token] = new
        mix[old] -= 1
        mix[new] += 1
        move_token(table, word, old, new)
        if has_comments:
            work.comments.sentence_topics[sentence, old] -= 1
            work.comments.sentence_topics[sentence, new] += 1
            steepest = max(steepest, change_offer(pull, work.comments, selecting, old, -1))
            steepest = max(steepest, change_offer(pull, work.comments, selecting, new, 1))
    if has_comments:
        release_pull(pull)


@inlined
def weigh_topics(
    weights: np.ndarray,
    table: WordTable,
    word: int,
    mix: np.ndarray,
    mix_prior: float,
    gain: np.ndarray,
    left_out: int,
) -> Lanes:
    """Set weights[k] = p(word | k) * (mix[k] + mix_prior) * gain[k], but zero for `left_out`.

    Returns their sums by lane.
    """
    row, sums = table.counts[word], spread(0)
    for start in range(0, len(weights), LANES):
        likelihood = multiply(add(load(row, start), spread(table.prior)), load(table.scales, start))
        preference = multiply(add(load(mix, start), spread(mix_prior)), load(gain, start))
        block = with_lane(multiply(likelihood, preference), left_out - start, 0)
        store(weights, start, block)
        sums = add(sums, block)
    return sums


@inlined
def _count_article(corpus: Corpus, state: State, counts: ArticleCounts, thread: Thread) -> None:
    fill(counts.vector_sizes, 0)
    for vector in range(len(counts.vector_sizes)):
        clear(counts.vector_topics[vector])
    for token in tokens_of(corpus.sentence_starts, thread.first_sentence, thread.sentences):
        counts.vector_topics[state.article_vectors[token], state.article_topics[token]] += 1
        counts.vector_sizes[state.article_vectors[token]] += 1
