"""Finding things in the flat arrays."""

import numpy as np

from models_core.gibbs.compiled import inlined
from models_core.gibbs.lanes import LANES, spread, store
from models_core.sctm.corpus import Corpus
from models_core.sctm.state import Thread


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
        store(row, start, spread(0))
