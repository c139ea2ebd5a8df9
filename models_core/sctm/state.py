"""The arrays that the kernels work on, and how to index them.

K is the number of topics and J of topic vectors. Their 32-bit rows are padded for SIMD.
"""

import math
from typing import NamedTuple

import numpy as np

from models_core.gibbs.compiled import inlined
from models_core.gibbs.simd import LANES, aligned_zeros, broadcast, padded_copy, padded_zeros, store
from models_core.gibbs.words import WordTable
from models_core.sctm.corpus import Corpus, article_lengths
from models_core.sctm.settings import Settings


class Priors(NamedTuple):
    n_topics: int  # K, which is also the number of the irrelevant topic
    topic: np.float32
    stick_take: float
    stick_pass: float
    selection_log_odds: float  # infinite when every sentence is selected
    relevant: float
    irrelevant: float  # zero without an irrelevant topic


class State(NamedTuple):
    """The latent variables."""

    article_topics: np.ndarray  # z: uint32 (article tokens,)
    article_vectors: np.ndarray  # j: uint32 (article tokens,)
    comment_topics: np.ndarray  # y, or K where t = 0: uint32 (comment tokens,)
    selected: np.ndarray  # bool (pairs,)
    streams: np.ndarray  # uint64 (threads,): each thread's own random stream


class Thread(NamedTuple):
    """Where one thread lies in the corpus."""

    first_sentence: int
    sentences: int
    first_comment: int
    comments: int
    first_pair: int


class ArticleCounts(NamedTuple):
    """Counts of the article being sampled. One worker's, rebuilt for each thread in each sweep."""

    vector_topics: np.ndarray  # n_djk: int32 (J, K)
    vector_sizes: np.ndarray  # n_dj: int32 (J,)
    sentence_vectors: np.ndarray  # n_sj of the current sentence: int32 (J,)
    stick_pieces: np.ndarray  # the current sentence's weights on the vectors: float64 (J,)
    vector_weights: np.ndarray  # float32 (J,)
    topic_weights: np.ndarray  # float32 (K,)


class CommentCounts(NamedTuple):
    """Counts of the comments being sampled, and of the sentences that they select."""

    sentence_topics: np.ndarray  # n_sk: int32 (sentences, K)
    selected_topics: np.ndarray  # m_ek, in a comment's selected sentences: int32 (comments, K)
    selected_sizes: np.ndarray  # m_e: int32 (comments,)
    word_topics: np.ndarray  # c_ek, in a comment's relevant words: int32 (comments, K)
    relevant_sizes: np.ndarray  # T_e: int32 (comments,)
    used_topics: np.ndarray  # the topics with c_ek > 0: uint32 (comments, K)
    used_counts: np.ndarray  # how many those are: int32 (comments,)
    logs: np.ndarray  # log(n) for every count that can occur


class CommentFactor(NamedTuple):
    """How the comments that select the current sentence weigh on the topics of its words."""

    comments: np.ndarray  # those comments: uint32 (comments,)
    log_gain: np.ndarray  # for a word that joins a topic: float64 (K,)
    log_loss: np.ndarray  # for a word that is in it already: float64 (K,)
    gain: np.ndarray  # exp(log_gain), up to a common factor: float32 (K,); zero in the padding


class Workspace(NamedTuple):
    article: ArticleCounts
    comments: CommentCounts
    factor: CommentFactor


class Chain(NamedTuple):
    """All that a Gibbs step on one thread reads and writes."""

    corpus: Corpus
    state: State
    table: WordTable
    priors: Priors
    work: Workspace
    thread: Thread
    stream: np.ndarray


def priors_of(settings: Settings) -> Priors:
    rate = settings.selection_rate
    take, leave = settings.stick_prior
    relevant, irrelevant = settings.relevance_prior or (1, 0)
    return Priors(
        int(settings.n_topics),
        np.float32(settings.topic_prior),
        float(take),
        float(leave),
        math.inf if rate == 1 else math.log(rate / (1 - rate)),
        float(relevant),
        float(irrelevant),
    )


def new_state(corpus: Corpus, streams: np.ndarray) -> State:
    return State(
        np.zeros(len(corpus.article_words), np.uint32),
        np.zeros(len(corpus.article_words), np.uint32),
        np.zeros(len(corpus.comment_words), np.uint32),
        np.zeros(corpus.thread_pair_starts[-1], np.bool_),
        streams,
    )


def new_workspace(corpus: Corpus, settings: Settings) -> Workspace:
    """Room for the largest thread of the corpus."""
    topics, vectors = settings.n_topics, settings.n_vectors
    sentences = np.diff(corpus.thread_sentence_starts).max(initial=0)
    comments = np.diff(corpus.thread_comment_starts).max(initial=0)
    with np.errstate(divide="ignore"):
        logs = np.log(np.arange(article_lengths(corpus).max(initial=0) + 2))
    return Workspace(
        ArticleCounts(
            vector_topics=padded_zeros(vectors, topics, dtype=np.int32),
            vector_sizes=aligned_zeros(vectors, dtype=np.int32),
            sentence_vectors=aligned_zeros(vectors, dtype=np.int32),
            stick_pieces=aligned_zeros(vectors, dtype=np.float64),
            vector_weights=padded_zeros(vectors),
            topic_weights=padded_zeros(topics),
        ),
        CommentCounts(
            sentence_topics=padded_zeros(sentences, topics, dtype=np.int32),
            selected_topics=padded_zeros(comments, topics, dtype=np.int32),
            selected_sizes=aligned_zeros(comments, dtype=np.int32),
            word_topics=padded_zeros(comments, topics, dtype=np.int32),
            relevant_sizes=aligned_zeros(comments, dtype=np.int32),
            used_topics=aligned_zeros(comments, topics, dtype=np.uint32),
            used_counts=aligned_zeros(comments, dtype=np.int32),
            logs=logs,
        ),
        CommentFactor(
            comments=aligned_zeros(comments, dtype=np.uint32),
            log_gain=aligned_zeros(topics, dtype=np.float64),
            log_loss=aligned_zeros(topics, dtype=np.float64),
            gain=padded_copy(np.ones(topics)),
        ),
    )


@inlined
def thread_at(corpus: Corpus, number: int) -> Thread:
    sentences, comments = corpus.thread_sentence_starts, corpus.thread_comment_starts
    return Thread(
        sentences[number],
        sentences[number + 1] - sentences[number],
        comments[number],
        comments[number + 1] - comments[number],
        corpus.thread_pair_starts[number],
    )


@inlined
def tokens_of(starts: np.ndarray, first: int, count: int = 1) -> range:
    """The tokens of `count` sentences or comments. Unsigned, which spares each index a check."""
    return range(np.uint64(starts[first]), np.uint64(starts[first + count]))


@inlined
def length_of(starts: np.ndarray, item: int) -> int:
    return starts[item + 1] - starts[item]


@inlined
def pair_of(thread: Thread, comment: int, sentence: int) -> int:
    """The place of a comment's selector for a sentence, both numbered within the thread."""
    return thread.first_pair + comment * thread.sentences + sentence


@inlined
def fill(row: np.ndarray, value: float) -> None:
    """`row[:] = value`, which compiles slowly."""
    for index in range(len(row)):
        row[index] = value


@inlined
def clear(row: np.ndarray) -> None:
    """Zero a padded row."""
    for start in range(0, len(row), LANES):
        store(row, start, broadcast(0))
