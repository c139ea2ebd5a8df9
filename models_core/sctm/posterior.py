"""What the sampler found in each thread, averaged over sweeps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models_core.sctm.corpus import Corpus
from models_core.sctm.settings import Settings


class Tallies(NamedTuple):
    """float32 sums over the recorded sweeps."""

    selectors: np.ndarray  # (pairs,)
    sentence_topics: np.ndarray  # (sentences, K)
    sentence_vectors: np.ndarray  # (sentences, J)
    comment_topics: np.ndarray  # (comments, K), of relevant words
    irrelevant_words: np.ndarray  # (comments,)


class ThreadPosterior(NamedTuple):
    """For S sentences and C comments. An empty sentence or comment has zeros throughout."""

    selectors: np.ndarray  # (C, S): the probability that the comment selects the sentence
    sentence_topics: np.ndarray  # (S, K): shares of the sentence's words
    sentence_vectors: np.ndarray  # (S, J): likewise, by the article's topic vectors
    comment_topics: np.ndarray  # (C, K): shares of the comment's words
    irrelevant_share: np.ndarray  # (C,): the rest of them
    article_topics: np.ndarray  # (K,): shares of the article's words


def new_tallies(corpus: Corpus, settings: Settings) -> Tallies:
    sentences, comments = corpus.thread_sentence_starts[-1], corpus.thread_comment_starts[-1]
    return Tallies(
        np.zeros(corpus.thread_pair_starts[-1], np.float32),
        np.zeros((sentences, settings.n_topics), np.float32),
        np.zeros((sentences, settings.n_vectors), np.float32),
        np.zeros((comments, settings.n_topics), np.float32),
        np.zeros(comments, np.float32),
    )


class Posterior:
    """A `ThreadPosterior` for each thread, in order. It takes over the tallies' arrays."""

    def __init__(self, corpus: Corpus, tallies: Tallies, recorded_sweeps: int) -> None:
        self._corpus = corpus
        self._selectors, self.sentence_topics, self._vectors, self._comments, self._rest = tallies
        self._lengths = np.diff(corpus.sentence_starts).astype(np.float32)
        sentence_draws = recorded_sweeps * np.maximum(self._lengths, 1)
        comment_draws = recorded_sweeps * np.maximum(np.diff(corpus.comment_starts), 1)
        self._selectors /= recorded_sweeps
        self.sentence_topics /= sentence_draws[:, None]
        self._vectors /= sentence_draws[:, None]
        self._comments /= comment_draws[:, None]
        self._rest /= comment_draws

    def __len__(self) -> int:
        return len(self._corpus.thread_pair_starts) - 1

    def __iter__(self) -> Iterator[ThreadPosterior]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> ThreadPosterior:
        number = range(len(self))[number]
        sentences = slice(*self._corpus.thread_sentence_starts[number : number + 2])
        comments = slice(*self._corpus.thread_comment_starts[number : number + 2])
        pairs = slice(*self._corpus.thread_pair_starts[number : number + 2])
        lengths, topics = self._lengths[sentences], self.sentence_topics[sentences]
        return ThreadPosterior(
            self._selectors[pairs].reshape(comments.stop - comments.start, len(lengths)),
            topics,
            self._vectors[sentences],
            self._comments[comments],
            self._rest[comments],
            (lengths[:, None] * topics).sum(axis=0) / max(lengths.sum(), 1),
        )
