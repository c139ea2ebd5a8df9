"""Articles and their comments as flat arrays of word ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_core.text.vocabulary import Documents


class ThreadWords(NamedTuple):
    """An article's sentences and its comments, each as word ids. Any of them may be empty."""

    sentences: Sequence[Sequence[int]]
    comments: Sequence[Sequence[int]] = ()


class Corpus(NamedTuple):
    """Each `…_starts` array is int64, and item i runs from its entry i to its entry i + 1."""

    article_words: np.ndarray  # uint32 (article tokens,)
    sentence_starts: np.ndarray  # sentence -> article_words
    comment_words: np.ndarray  # uint32 (comment tokens,)
    comment_starts: np.ndarray  # comment -> comment_words
    thread_sentence_starts: np.ndarray  # thread -> sentences
    thread_comment_starts: np.ndarray  # thread -> comments
    thread_pair_starts: np.ndarray  # thread -> its (comment, sentence) pairs, comment by comment


def pack_threads(threads: Sequence[ThreadWords], vocabulary_size: int) -> Corpus:
    sentences = [sentence for thread in threads for sentence in thread.sentences]
    comments: list[Sequence[int]] = []
    for thread in threads:
        # A comment takes its topics from the article: without one, its words cannot be modelled.
        has_words = any(len(sentence) for sentence in thread.sentences)
        comments.extend(thread.comments if has_words else [()] * len(thread.comments))
    return _pack(
        Documents.from_lists(sentences),
        Documents.from_lists(comments),
        np.array([len(thread.sentences) for thread in threads], np.int64),
        np.array([len(thread.comments) for thread in threads], np.int64),
        vocabulary_size,
    )


def pack_documents(documents: Documents, vocabulary_size: int) -> Corpus:
    """Each document as an article of one sentence and no comments."""
    ones = np.ones(len(documents.starts) - 1, np.int64)
    return _pack(documents, Documents.from_lists([]), ones, 0 * ones, vocabulary_size)


def article_lengths(corpus: Corpus) -> np.ndarray:
    """The number of words in each thread's article."""
    return np.diff(corpus.sentence_starts[corpus.thread_sentence_starts])


def thread_lengths(corpus: Corpus) -> np.ndarray:
    """The number of words in each thread's article and comments together."""
    return article_lengths(corpus) + np.diff(corpus.comment_starts[corpus.thread_comment_starts])


def _pack(
    sentences: Documents,
    comments: Documents,
    sentence_counts: np.ndarray,
    comment_counts: np.ndarray,
    vocabulary_size: int,
) -> Corpus:
    # The kernels do not check their indices.
    for ids in (sentences.ids, comments.ids):
        if len(ids) and not 0 <= ids.min() <= ids.max() < vocabulary_size:
            raise ValueError(f"Word ids must be from 0 to {vocabulary_size - 1}.")
    return Corpus(
        sentences.ids.astype(np.uint32),
        sentences.starts.astype(np.int64),
        comments.ids.astype(np.uint32),
        comments.starts.astype(np.int64),
        _starts(sentence_counts),
        _starts(comment_counts),
        _starts(sentence_counts * comment_counts),
    )


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
