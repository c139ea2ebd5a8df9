"""The sentences that each comment selects, and the topic (y) and relevance (t) of its words."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import locate, redraw, uniform
from models_core.gibbs.words import WordTable, move_token, probability_without_token
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.articles import weigh_topics
from models_core.sctm.kernels.spans import fill, length_of, pair_of, tokens_of
from models_core.sctm.state import CommentCounts, Priors, State, Thread, Workspace


@step
def count_comments(corpus: Corpus, state: State, counts: CommentCounts, thread: Thread) -> None:
    for sentence in range(thread.sentences):
        fill(counts.sentence_topics[sentence], 0)
        for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
            counts.sentence_topics[sentence, state.article_topics[token]] += 1

    for comment in range(thread.comments):
        fill(counts.offered[comment], 0)
        counts.offered_sizes[comment] = 0
        for sentence in range(thread.sentences):
            if state.selected[pair_of(thread, comment, sentence)]:
                length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
                _offer_sentence(counts, comment, sentence, length, 1)

        fill(counts.taken[comment], 0)
        distinct = 0
        for token in tokens_of(corpus.comment_starts, thread.first_comment + comment):
            topic = state.comment_topics[token]
            if not counts.taken[comment, topic]:
                counts.taken_topics[comment, distinct] = topic
                distinct += 1
            counts.taken[comment, topic] += 1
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
        words = length_of(corpus.comment_starts, thread.first_comment + comment)
        for sentence in range(thread.sentences):
            length = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
            if not words or not length:
                continue
            pair = pair_of(thread, comment, sentence)
            was_selected = state.selected[pair]
            chance = 1.0
            if priors.selection_log_odds < math.inf:
                evidence = _log_evidence(counts, comment, words, sentence, length, was_selected)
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
    irrelevant_topic = np.uint32(len(weights))
    fill(no_gain, 1.0)
    for comment in range(thread.comments):
        offered, size = work.comments.offered[comment], work.comments.offered_sizes[comment]
        tokens = tokens_of(corpus.comment_starts, thread.first_comment + comment)
        relevant_words = 0
        for token in tokens:
            relevant_words += state.relevant[token]

        for token in tokens:
            word, topic = corpus.comment_words[token], state.comment_topics[token]
            relevant = state.relevant[token]
            relevant_words -= relevant
            source = topic if relevant else irrelevant_topic
            own = probability_without_token(table, word, source)
            total = weigh_topics(weights, table, word, offered, np.float32(0), no_gain)
            staying = own * offered[topic] if relevant else weights[topic]

            if priors.irrelevant:
                chatter = table.counts[word, irrelevant_topic] + table.prior
                chatter = chatter * table.scales[irrelevant_topic] if relevant else own
                chatter *= size * (priors.irrelevant + len(tokens) - 1 - relevant_words)
                on_topic = (total - weights[topic] + staying) * (priors.relevant + relevant_words)
                relevant = uniform(stream) * (on_topic + chatter) < on_topic
            if relevant:
                topic = np.uint32(redraw(weights, total, topic, staying, uniform(stream)))
            else:
                topic = np.uint32(locate(offered, uniform(stream) * size, topic))

            state.comment_topics[token], state.relevant[token] = topic, relevant
            relevant_words += relevant
            new_source = topic if relevant else irrelevant_topic
            if new_source != source:
                move_token(table, word, source, new_source)


@inlined
def _log_evidence(
    counts: CommentCounts, comment: int, words: int, sentence: int, length: int, selected: bool
) -> float:
    """log p(the comment's topics | with the sentence) - log p(them | without it)."""
    logs = counts.logs
    size = counts.offered_sizes[comment] - selected * length
    if not size:  # A comment selects at least one sentence.
        return math.inf
    evidence = words * (logs[size] - logs[size + length])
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
    for topic in range(len(offered)):
        offered[topic] += sign * topics[topic]
    counts.offered_sizes[comment] += sign * length
