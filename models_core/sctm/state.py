"""The arrays that the kernels work on.

K is the number of topics and J of topic vectors. Their 32-bit rows are padded to whole vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from models_core.gibbs.arrays import padded_copy, padded_zeros, private_zeros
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
    """Counts of the comments being sampled, and of the sentences that they select. Likewise."""

    sentence_topics: np.ndarray  # n_sk: int32 (sentences, K)
    offered: np.ndarray  # m_ek, the topics of a comment's selected sentences: int32 (comments, K)
    offered_sizes: np.ndarray  # m_e: int32 (comments,)
    taken: np.ndarray  # c_ek, the topics of a comment's relevant words: int32 (comments, K)
    taken_sizes: np.ndarray  # T_e: int32 (comments,)
    taken_topics: np.ndarray  # the topics with c_ek > 0: uint32 (comments, K)
    taken_topic_counts: np.ndarray  # how many those are: int32 (comments,)
    logs: np.ndarray  # log(n) for every count that can occur


class Pull(NamedTuple):
    """How the comments that select the current sentence weigh on the topics of its words."""

    comments: np.ndarray  # those comments: uint32 (comments,)
    log_gain: np.ndarray  # for a word that joins a topic: float64 (K,)
    log_loss: np.ndarray  # for a word that is in it already: float64 (K,)
    gain: np.ndarray  # exp(log_gain), up to a common factor: float32 (K,); zero in the padding


class Workspace(NamedTuple):
    article: ArticleCounts
    comments: CommentCounts
    pull: Pull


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
            vector_sizes=private_zeros(vectors, dtype=np.int32),
            sentence_vectors=private_zeros(vectors, dtype=np.int32),
            stick_pieces=private_zeros(vectors, dtype=np.float64),
            vector_weights=padded_zeros(vectors),
            topic_weights=padded_zeros(topics),
        ),
        CommentCounts(
            sentence_topics=padded_zeros(sentences, topics, dtype=np.int32),
            offered=padded_zeros(comments, topics, dtype=np.int32),
            offered_sizes=private_zeros(comments, dtype=np.int32),
            taken=padded_zeros(comments, topics, dtype=np.int32),
            taken_sizes=private_zeros(comments, dtype=np.int32),
            taken_topics=private_zeros(comments, topics, dtype=np.uint32),
            taken_topic_counts=private_zeros(comments, dtype=np.int32),
            logs=logs,
        ),
        Pull(
            comments=private_zeros(comments, dtype=np.uint32),
            log_gain=private_zeros(topics, dtype=np.float64),
            log_loss=private_zeros(topics, dtype=np.float64),
            gain=padded_copy(np.ones(topics)),
        ),
    )
