"""The sentences that each comment selects, and the topic (y) and relevance (t) of its words.

The topic of an irrelevant word affects nothing, so it is summed out rather than drawn. The
posterior is the same, and such words no longer hold a sentence selected.
"""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.lanes import LANES, add, load, multiply, spread, store, total_of
from models_core.gibbs.words import WordTable, look_ahead, move_token, probability_without_token
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.articles import weigh_topics
from models_core.sctm.kernels.spans import clear, length_of, pair_of, tokens_of
from models_core.sctm.state import CommentCounts, Priors, State, Thread, Workspace


@step
def count_comments(
    corpus: Corpus, state: State, priors: Priors, counts: CommentCounts, thread: Thread
) -> None:
    for sentence in range(thread.sentences):
        clear(counts.sentence_topics[sentence])
        for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
            counts.sentence_topics[sentence, state.article_topics[token]] += 1

    for comment in range(thread.comments):
        clear(counts.offered[comment])
        counts.offered_sizes[comment] = 0
        for sentence in range(thread.sentences):
            if state.selected[pair_of(thread, comment, sentence)]:
                length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
                _offer_sentence(counts, comment, sentence, length, 1)

        clear(counts.taken[comment])
        distinct = words = 0
        for token in tokens_of(corpus.comment_starts, thread.first_comment + comment):
            topic = state.comment_topics[token]
            if topic == priors.n_topics:
                continue
            if not counts.taken[comment, topic]:
                counts.taken_topics[comment, distinct] = topic
                distinct += 1
            counts.taken[comment, topic] += 1
            words += 1
        counts.taken_sizes[comment] = words
        counts.taken_topic_counts[comment] = distinct


@step
def sample_selectors(
    corpus: Corpus,
    state: State,
    priors: Priors,
    counts: CommentCounts,
    thread: Thread,
    stream: np.ndarray,
    chances: np.ndarray,
    recording: bool,
) -> None:
    """When recording, add each selector's probability to `chances`: steadier than its value."""
    for comment in range(thread.comments):
        if not length_of(corpus.comment_starts, thread.first_comment + comment):
            continue
        for sentence in range(thread.sentences):
            length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
            if not length:
                continue
            pair = pair_of(thread, comment, sentence)
            was_selected = state.selected[pair]
            chance = 1.0
            if priors.selection_log_odds < math.inf:
                evidence = _log_evidence(counts, comment, sentence, length, was_selected)
                chance = 1 / (1 + math.exp(-priors.selection_log_odds - evidence))
            if recording:
                chances[pair] += chance
            if (uniform(stream) < chance) != was_selected:
                state.selected[pair] = not was_selected
                _offer_sentence(counts, comment, sentence, length, -1 if was_selected else 1)


@step
def sample_comment_words(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    thread: Thread,
    stream: np.ndarray,
) -> None:
    """Leaves the counts of taken topics stale: nothing reads them before they are rebuilt."""
    weights, no_gain = work.article.topic_weights, work.pull.gain
    irrelevant_topic = np.uint32(priors.n_topics)
    for comment in range(thread.comments):
        offered, size = work.comments.offered[comment], work.comments.offered_sizes[comment]
        tokens = tokens_of(corpus.comment_starts, thread.first_comment + comment)
        relevant_words = work.comments.taken_sizes[comment]
        for token in tokens:
            look_ahead(table, corpus.comment_words, token)
            word, old = corpus.comment_words[token], state.comment_topics[token]
            relevant = old != irrelevant_topic
            relevant_words -= relevant
            own = probability_without_token(table, word, old)
            sums = weigh_topics(weights, table, word, offered, 0, no_gain, old)
            staying = own * offered[old] if relevant else 0.0

            if priors.irrelevant:
                chatter = table.counts[word, irrelevant_topic] + table.prior
                chatter = chatter * table.scales[irrelevant_topic] if relevant else own
                chatter *= size * (priors.irrelevant + len(tokens) - 1 - relevant_words)
                on_topic = (total_of(sums) + staying) * (priors.relevant + relevant_words)
                relevant = uniform(stream) * (on_topic + chatter) < on_topic
            new = irrelevant_topic
            if relevant:
                new = redraw(weights, sums, old, staying, uniform(stream))
            relevant_words += new != irrelevant_topic
            if new != old:
                state.comment_topics[token] = new
                move_token(table, word, old, new)


@inlined
def _log_evidence(
    counts: CommentCounts, comment: int, sentence: int, length: int, selected: bool
) -> float:
    """log p(the comment's topics | with the sentence) - log p(them | without it)."""
    logs = counts.logs
    size = counts.offered_sizes[comment] - selected * length
    if not size:  # A comment selects at least one sentence.
        return math.inf
    evidence = counts.taken_sizes[comment] * (logs[size] - logs[size + length])
    for entry in range(counts.taken_topic_counts[comment]):
        topic = counts.taken_topics[comment, entry]
        here = counts.sentence_topics[sentence, topic]
        elsewhere = counts.offered[comment, topic] - selected * here
        gain = logs[np.uint32(elsewhere + here)] - logs[np.uint32(elsewhere)]
        evidence += counts.taken[comment, topic] * gain
    return evidence


@inlined
def _offer_sentence(
    counts: CommentCounts, comment: int, sentence: int, length: int, sign: int
) -> None:
    offered, topics = counts.offered[comment], counts.sentence_topics[sentence]
    for start in range(0, len(offered), LANES):
        store(
            offered, start, add(load(offered, start), multiply(load(topics, start), spread(sign)))
        )
    counts.offered_sizes[comment] += sign * length
