"""The sentences that each comment selects, and the topic (y) and relevance (t) of its words.

The topic of an irrelevant word affects nothing, so it is summed out rather than drawn. The
posterior is the same, and such words no longer hold a sentence selected.
"""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.simd import LANES, add, broadcast, load, multiply, reduce_add, store
from models_core.gibbs.words import leave_one_out, move_token, prefetch_counts
from models_core.sctm.article_steps import topic_weights
from models_core.sctm.state import Chain, CommentCounts, clear, length_of, pair_of, tokens_of


@step
def count_comments(chain: Chain) -> None:
    corpus, state, _, priors, work, thread, _ = chain
    counts = work.comments
    for sentence in range(thread.sentences):
        clear(counts.sentence_topics[sentence])
        for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
            counts.sentence_topics[sentence, state.article_topics[token]] += 1

    for comment in range(thread.comments):
        clear(counts.selected_topics[comment])
        counts.selected_sizes[comment] = 0
        for sentence in range(thread.sentences):
            if state.selected[pair_of(thread, comment, sentence)]:
                length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
                _count_sentence(counts, comment, sentence, length, 1)

        clear(counts.word_topics[comment])
        distinct = words = 0
        for token in tokens_of(corpus.comment_starts, thread.first_comment + comment):
            topic = state.comment_topics[token]
            if topic == priors.n_topics:
                continue
            if not counts.word_topics[comment, topic]:
                counts.used_topics[comment, distinct] = topic
                distinct += 1
            counts.word_topics[comment, topic] += 1
            words += 1
        counts.relevant_sizes[comment] = words
        counts.used_counts[comment] = distinct


@step
def sample_selectors(chain: Chain, sums: np.ndarray, recording: bool) -> None:
    """When recording, add each selector's probability to `sums` (Rao-Blackwellisation)."""
    corpus, state, _, priors, work, thread, stream = chain
    counts = work.comments
    for comment in range(thread.comments):
        if not length_of(corpus.comment_starts, thread.first_comment + comment):
            continue
        for sentence in range(thread.sentences):
            length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
            if not length:
                continue
            pair = pair_of(thread, comment, sentence)
            was_selected = state.selected[pair]
            probability = 1.0
            if priors.selection_log_odds < math.inf:
                log_ratio = _log_likelihood_ratio(counts, comment, sentence, length, was_selected)
                probability = 1 / (1 + math.exp(-priors.selection_log_odds - log_ratio))
            if recording:
                sums[pair] += probability
            if (uniform(stream) < probability) != was_selected:
                state.selected[pair] = not was_selected
                _count_sentence(counts, comment, sentence, length, -1 if was_selected else 1)


@step
def sample_comment_words(chain: Chain) -> None:
    """Leaves the comments' topic counts stale: nothing reads them before they are rebuilt."""
    corpus, state, table, priors, work, thread, stream = chain
    weights, no_gain = work.article.topic_weights, work.factor.gain
    irrelevant_topic = np.uint32(priors.n_topics)
    for comment in range(thread.comments):
        selected, size = (
            work.comments.selected_topics[comment],
            work.comments.selected_sizes[comment],
        )
        tokens = tokens_of(corpus.comment_starts, thread.first_comment + comment)
        relevant_words = work.comments.relevant_sizes[comment]
        for token in tokens:
            prefetch_counts(table, corpus.comment_words, token)
            word, old = corpus.comment_words[token], state.comment_topics[token]
            relevant = old != irrelevant_topic
            relevant_words -= relevant
            own = leave_one_out(table, word, old)
            sums = topic_weights(weights, table, word, selected, 0, no_gain, old)
            staying = own * selected[old] if relevant else 0.0

            if priors.irrelevant:
                off_topic = table.counts[word, irrelevant_topic] + table.prior
                off_topic = off_topic * table.scales[irrelevant_topic] if relevant else own
                off_topic *= size * (priors.irrelevant + len(tokens) - 1 - relevant_words)
                on_topic = (reduce_add(sums) + staying) * (priors.relevant + relevant_words)
                relevant = uniform(stream) * (on_topic + off_topic) < on_topic
            new = irrelevant_topic
            if relevant:
                new = redraw(weights, sums, old, staying, uniform(stream))
            relevant_words += new != irrelevant_topic
            if new != old:
                state.comment_topics[token] = new
                move_token(table, word, old, new)


@inlined
def _log_likelihood_ratio(
    counts: CommentCounts, comment: int, sentence: int, length: int, selected: bool
) -> float:
    """log p(the comment's topics | with the sentence) - log p(them | without it)."""
    logs = counts.logs
    size = counts.selected_sizes[comment] - selected * length
    if not size:  # A comment selects at least one sentence.
        return math.inf
    log_ratio = counts.relevant_sizes[comment] * (logs[size] - logs[size + length])
    for entry in range(counts.used_counts[comment]):
        topic = counts.used_topics[comment, entry]
        here = counts.sentence_topics[sentence, topic]
        elsewhere = counts.selected_topics[comment, topic] - selected * here
        gain = logs[np.uint32(elsewhere + here)] - logs[np.uint32(elsewhere)]
        log_ratio += counts.word_topics[comment, topic] * gain
    return log_ratio


@inlined
def _count_sentence(
    counts: CommentCounts, comment: int, sentence: int, length: int, sign: int
) -> None:
    total, own = counts.selected_topics[comment], counts.sentence_topics[sentence]
    for start in range(0, len(total), LANES):
        store(total, start, add(load(total, start), multiply(load(own, start), broadcast(sign))))
    counts.selected_sizes[comment] += sign * length
