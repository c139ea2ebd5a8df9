"""The topic vector (j) and topic (z) of each article word."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.words import WordTable, move_token, probability_without_token
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.pull import (
    STEEPEST_PLAIN_GAIN,
    change_offer,
    gather_pull,
    level_gains,
)
from models_core.sctm.kernels.spans import fill, tokens_of
from models_core.sctm.state import ArticleCounts, Priors, State, Thread, Workspace


@step
def sample_article(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    thread: Thread,
    stream: np.ndarray,
) -> None:
    counts, pull = work.article, work.pull
    has_vectors = len(counts.vector_sizes) > 1
    _count_article(corpus, state, counts, thread)
    fill(pull.gain, 1.0)
    for sentence in range(thread.sentences):
        tokens = tokens_of(corpus.sentence_starts, thread.first_sentence + sentence)
        if has_vectors:
            fill(counts.sentence_vectors, 0)
            for token in tokens:
                counts.sentence_vectors[state.article_vectors[token]] += 1
            for token in tokens:
                _sample_vector(state, counts, priors, token, len(tokens), uniform(stream))

        selecting, steepest = 0, 0.0
        if thread.comments:
            selecting, steepest = gather_pull(pull, work.comments, state.selected, thread, sentence)
        for token in tokens:
            word, old = corpus.article_words[token], state.article_topics[token]
            mix = counts.vector_topics[state.article_vectors[token]]
            staying = probability_without_token(table, word, old) * (mix[old] - 1 + priors.topic)
            if selecting:
                level = level_gains(pull, table, word) if steepest > STEEPEST_PLAIN_GAIN else 0.0
                staying *= math.exp(pull.log_loss[old] - level)
            total = weigh_topics(counts.topic_weights, table, word, mix, priors.topic, pull.gain)
            new = np.uint32(redraw(counts.topic_weights, total, old, staying, uniform(stream)))
            if new == old:
                continue
            state.article_topics[token] = new
            mix[old] -= 1
            mix[new] += 1
            move_token(table, word, old, new)
            if thread.comments:
                work.comments.sentence_topics[sentence, old] -= 1
                work.comments.sentence_topics[sentence, new] += 1
                steepest = max(steepest, change_offer(pull, work.comments, selecting, old, -1))
                steepest = max(steepest, change_offer(pull, work.comments, selecting, new, 1))


@inlined
def weigh_topics(
    weights: np.ndarray,
    table: WordTable,
    word: int,
    mix: np.ndarray,
    mix_prior: np.float32,
    gain: np.ndarray,
) -> np.float32:
    """Set weights[k] = p(word | k) * (mix[k] + mix_prior) * gain[k], and return their sum."""
    row = table.counts[word]
    total = np.float32(0)
    for topic in range(len(weights)):
        likelihood = (row[topic] + table.prior) * table.scales[topic]
        weight = likelihood * (np.float32(mix[topic]) + mix_prior) * gain[topic]
        weights[topic] = weight
        total += weight
    return total


@inlined
def _count_article(corpus: Corpus, state: State, counts: ArticleCounts, thread: Thread) -> None:
    fill(counts.vector_sizes, 0)
    for vector in range(len(counts.vector_sizes)):
        fill(counts.vector_topics[vector], 0)
    for token in tokens_of(corpus.sentence_starts, thread.first_sentence, thread.sentences):
        counts.vector_topics[state.article_vectors[token], state.article_topics[token]] += 1
        counts.vector_sizes[state.article_vectors[token]] += 1


@inlined
def _sample_vector(
    state: State, counts: ArticleCounts, priors: Priors, token: int, length: int, draw: float
) -> None:
    """Redraw the vector of one token of a sentence of `length` words."""
    vectors, topics = counts.vector_topics.shape
    old, topic = state.article_vectors[token], state.article_topics[token]
    stick, words_left, total = 1.0, length - 1, 0.0
    for vector in range(vectors):
        own = vector == old
        words = counts.sentence_vectors[vector] - own
        piece = stick
        if vector < vectors - 1:
            piece *= (priors.stick_take + words) / (
                priors.stick_take + priors.stick_pass + words_left
            )
        stick -= piece
        words_left -= words
        in_topic = counts.vector_topics[vector, topic] - own + priors.topic
        in_all = counts.vector_sizes[vector] - own + topics * priors.topic
        counts.vector_weights[vector] = piece * in_topic / in_all
        total += counts.vector_weights[vector]

    new = redraw(counts.vector_weights, total, old, counts.vector_weights[old], draw)
    if new != old:
        state.article_vectors[token] = new
        counts.sentence_vectors[old] -= 1
        counts.sentence_vectors[new] += 1
        counts.vector_topics[old, topic] -= 1
        counts.vector_topics[new, topic] += 1
        counts.vector_sizes[old] -= 1
        counts.vector_sizes[new] += 1
