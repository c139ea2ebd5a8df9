"""Gibbs steps for the topic (z) and the topic vector (j) of each article word.

A word's topic has a factor from the comments that select its sentence: the product over them of
((m + 1) / m) ^ c. It is kept in logs, since on a long thread it overflows.
"""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.simd import LANES, Lanes, add, broadcast, insert_lane, load, multiply, store
from models_core.gibbs.words import WordTable, leave_one_out, move_token, prefetch_counts
from models_core.sctm.state import (
    ArticleCounts,
    Chain,
    CommentCounts,
    CommentFactor,
    Priors,
    State,
    clear,
    fill,
    pair_of,
    tokens_of,
)

_STALE = -1

# Up to this log, a gain can be multiplied by counts and still fit in float32.
_MAX_LOG_GAIN = 40.0


@inlined
def sample_article(chain: Chain) -> None:
    corpus, state, _, priors, work, thread, stream = chain
    fill(work.article.vector_sizes, 0)
    for vector in range(len(work.article.vector_sizes)):
        clear(work.article.vector_topics[vector])
    for token in tokens_of(corpus.sentence_starts, thread.first_sentence, thread.sentences):
        work.article.vector_topics[state.article_vectors[token], state.article_topics[token]] += 1
        work.article.vector_sizes[state.article_vectors[token]] += 1

    for sentence in range(thread.sentences):
        tokens = tokens_of(corpus.sentence_starts, thread.first_sentence + sentence)
        if len(work.article.vector_sizes) > 1:
            _sample_vectors(state, work.article, priors, tokens, stream)
        # Each call is compiled for its constant, so that LDA's loop has no trace of comments.
        if thread.comments:
            _sample_topics(chain, sentence, True)
        else:
            _sample_topics(chain, sentence, False)


@inlined
def _sample_topics(chain: Chain, sentence: int, has_comments: bool) -> None:
    corpus, state, table, priors, work, thread, stream = chain
    weights, factor = work.article.topic_weights, work.factor
    selecting, top_gain = 0, 0.0
    if has_comments:
        selecting, top_gain = _set_factor(factor, chain, sentence)
    for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
        prefetch_counts(table, corpus.article_words, token)
        word, old = corpus.article_words[token], state.article_topics[token]
        mix = work.article.vector_topics[state.article_vectors[token]]
        preference = np.float32(mix[old] - 1) + priors.topic
        staying = leave_one_out(table, word, old) * preference
        if selecting:
            level = _normalize_gains(factor, table, word) if top_gain > _MAX_LOG_GAIN else 0.0
            staying *= np.float32(math.exp(factor.log_loss[old] - level))
        sums = topic_weights(weights, table, word, mix, priors.topic, factor.gain, old)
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
            top_gain = max(top_gain, _update_factor(factor, work.comments, selecting, old, -1))
            top_gain = max(top_gain, _update_factor(factor, work.comments, selecting, new, 1))
    if has_comments:
        _reset_factor(factor)


@inlined
def topic_weights(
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
    row, prior, sums = table.counts[word], broadcast(table.prior), broadcast(0)
    for start in range(0, len(weights), LANES):
        likelihood = multiply(add(load(row, start), prior), load(table.scales, start))
        preference = multiply(add(load(mix, start), broadcast(mix_prior)), load(gain, start))
        block = insert_lane(multiply(likelihood, preference), left_out - start, 0)
        store(weights, start, block)
        sums = add(sums, block)
    return sums


@step
def _sample_vectors(
    state: State, counts: ArticleCounts, priors: Priors, tokens: range, stream: np.ndarray
) -> None:
    """Redraw the vectors of one sentence's tokens."""
    fill(counts.sentence_vectors, 0)
    for token in tokens:
        counts.sentence_vectors[state.article_vectors[token]] += 1

    weights, broken_for = counts.vector_weights, _STALE
    for token in tokens:
        old, topic = state.article_vectors[token], state.article_topics[token]
        if old != broken_for:
            _break_stick(counts, priors, old, len(tokens))
            broken_for = old
        staying = counts.stick_pieces[old] * _topic_share(counts, priors, old, topic, 1)
        # No share is above one, so the other vectors weigh at most the rest of the stick. That
        # settles nearly every draw, since a sentence mostly keeps to one vector.
        draw, rest = uniform(stream), 1 - counts.stick_pieces[old]
        if draw * (rest + staying) >= rest:
            continue

        for vector in range(len(counts.stick_pieces)):
            share = _topic_share(counts, priors, vector, topic, 0)
            weights[vector] = counts.stick_pieces[vector] * share * (vector != old)
        sums = broadcast(0)
        for start in range(0, len(weights), LANES):
            sums = add(sums, load(weights, start))
        new = redraw(weights, sums, old, staying, draw)
        if new != old:
            state.article_vectors[token], broken_for = new, _STALE
            _count_token(counts, old, topic, -1)
            _count_token(counts, new, topic, 1)


@inlined
def _break_stick(counts: ArticleCounts, priors: Priors, left_out: int, length: int) -> None:
    """The sentence's weights on the vectors, without one of its words in vector `left_out`."""
    pieces, stick, words_left = counts.stick_pieces, 1.0, length - 1
    for vector in range(len(pieces) - 1):
        words = counts.sentence_vectors[vector] - (vector == left_out)
        share = (priors.stick_take + words) / (priors.stick_take + priors.stick_pass + words_left)
        pieces[vector] = stick * share
        stick -= pieces[vector]
        words_left -= words
    pieces[-1] = stick


@inlined
def _topic_share(
    counts: ArticleCounts, priors: Priors, vector: int, topic: int, left_out: int
) -> float:
    in_topic = counts.vector_topics[vector, topic] - left_out + priors.topic
    in_all = counts.vector_sizes[vector] - left_out + priors.n_topics * priors.topic
    return in_topic / in_all


@inlined
def _count_token(counts: ArticleCounts, vector: int, topic: int, change: int) -> None:
    counts.sentence_vectors[vector] += change
    counts.vector_topics[vector, topic] += change
    counts.vector_sizes[vector] += change


@inlined
def _add_comment(factor: CommentFactor, counts: CommentCounts, comment: int, topic: int) -> None:
    """The loss is infinite for the last word of a topic that the comment needs, so it stays."""
    c, m = counts.word_topics[comment, topic], counts.selected_topics[comment, topic]
    logs = counts.logs
    factor.log_gain[topic] += c * (logs[np.uint32(m + 1)] - logs[np.uint32(m)])
    factor.log_loss[topic] += c * (logs[np.uint32(m)] - logs[np.uint32(m - 1)])


@inlined
def _reset_factor(factor: CommentFactor) -> None:
    for topic in range(len(factor.log_gain)):
        factor.log_gain[topic] = factor.log_loss[topic] = 0.0
        factor.gain[topic] = 1.0


@step
def _set_factor(factor: CommentFactor, chain: Chain, sentence: int) -> tuple[int, float]:
    """Fill a reset `factor`. Returns how many comments select the sentence, and the top gain."""
    counts, selected, thread = chain.work.comments, chain.state.selected, chain.thread
    selecting = 0
    for comment in range(thread.comments):
        if selected[pair_of(thread, comment, sentence)]:
            factor.comments[selecting] = comment
            selecting += 1
            for entry in range(counts.used_counts[comment]):
                _add_comment(factor, counts, np.uint32(comment), counts.used_topics[comment, entry])
    top_gain = 0.0
    for topic in range(len(factor.log_gain)):
        if factor.log_gain[topic] > 0:
            factor.gain[topic] = math.exp(factor.log_gain[topic])
            top_gain = max(top_gain, factor.log_gain[topic])
    return selecting, top_gain


@inlined
def _update_factor(
    factor: CommentFactor, counts: CommentCounts, selecting: int, topic: int, change: int
) -> float:
    """A word of the sentence joined (+1) or left (-1) `topic`. Returns the topic's new log gain."""
    factor.log_gain[topic] = factor.log_loss[topic] = 0.0
    for entry in range(selecting):
        comment = factor.comments[entry]
        counts.selected_topics[comment, topic] += change
        if counts.word_topics[comment, topic]:
            _add_comment(factor, counts, comment, topic)
    factor.gain[topic] = math.exp(factor.log_gain[topic])
    return factor.log_gain[topic]


@step
def _normalize_gains(factor: CommentFactor, table: WordTable, word: int) -> float:
    """Divide the gains by the largest among the topics that may use `word`; return its log."""
    level = 0.0
    for topic in range(len(factor.log_gain)):
        if table.counts[word, topic] >= 0:
            level = max(level, factor.log_gain[topic])
    for topic in range(len(factor.log_gain)):
        factor.gain[topic] = math.exp(min(factor.log_gain[topic] - level, 0.0))
    return level
