"""How often each topic has used each word."""

from typing import NamedTuple

import numpy as np

from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.simd import LANES, aligned_zeros, padded_copy, padded_zeros, prefetch

# Keeps the reciprocal finite for a topic that has no words at all.
_LEAST_TOTAL = 1e-20
_LOOK_AHEAD = 4


class WordTable(NamedTuple):
    """p(word v | topic k) = (counts[v, k] + prior) * scales[k].

    Word-major float32, so that the loop over topics vectorises. A word that a topic may not use
    has the count `-prior`, which makes its probability zero with no second table to read.
    """

    counts: np.ndarray  # float32 (words, topics padded)
    sizes: np.ndarray  # float64 (topics,): tokens in each topic
    prior_mass: np.ndarray  # float64 (topics,): the prior, summed over the words it may use
    scales: np.ndarray  # float32 (topics padded,): 1 / (sizes + prior_mass)
    prior: np.float32
    learning: bool  # False for frozen topics, which do not count the tokens being sampled
    moves: np.ndarray  # uint32 (capacity, 3): item, old topic, new topic; for the other shards
    move_count: np.ndarray  # int64 (1,)


def count_words(
    words: np.ndarray,
    topics: np.ndarray,
    shape: tuple[int, int],
    prior: float,
    weights: np.ndarray | float = 1,
) -> WordTable:
    """The table of tokens `words` assigned to `topics`, where every topic may use every word."""
    counts = padded_zeros(*shape)
    np.add.at(
        counts.ravel(), words.astype(np.int64) * counts.shape[1] + topics, np.float32(weights)
    )
    sizes = counts.sum(axis=0, dtype=np.float64)[: shape[1]]
    prior_mass = np.full(shape[1], float(np.float32(prior)) * shape[0])
    scales = padded_copy(1 / (sizes + prior_mass))
    return WordTable(counts, sizes, prior_mass, scales, np.float32(prior), True, *_move_log(0))


def frozen_words(probabilities: np.ndarray) -> WordTable:
    """A table that never changes, from p(word | topic) as (words, topics)."""
    ones = np.ones(probabilities.shape[1])
    arrays = padded_copy(probabilities), 0 * ones, ones, padded_copy(ones)
    return WordTable(*arrays, np.float32(0), False, *_move_log(0))


def shard_copy(table: WordTable, tokens: int) -> WordTable:
    """A copy for a shard of `tokens` tokens to sample against."""
    totals = aligned_zeros(2, len(table.sizes), dtype=np.float64)
    totals[:] = table.sizes, table.prior_mass
    arrays = padded_copy(table.counts), totals[0], totals[1], padded_copy(table.scales)
    return WordTable(*arrays, table.prior, table.learning, *_move_log(tokens))


def _move_log(capacity: int) -> tuple[np.ndarray, np.ndarray]:
    return np.empty((capacity, 3), np.uint32), aligned_zeros(1, dtype=np.int64)


@inlined
def prefetch_counts(table: WordTable, words: np.ndarray, token: int) -> None:
    """Fetch the counts of a word that is soon due: waiting for memory costs more than sampling."""
    due = np.minimum(np.int64(token) + _LOOK_AHEAD, len(words) - 1)
    row = table.counts[words[np.uint64(due)]]
    for start in range(0, len(row), LANES):
        prefetch(row, start)


@inlined
def rescale(table: WordTable, topic: int) -> None:
    table.scales[topic] = 1 / max(table.sizes[topic] + table.prior_mass[topic], _LEAST_TOTAL)


@inlined
def leave_one_out(table: WordTable, word: int, topic: int) -> float:
    """p(word | topic) with one token of that word, now in that topic, left out."""
    own = np.float32(table.learning)
    mass = table.counts[word, topic] - own + table.prior
    return mass / (table.sizes[topic] - own + table.prior_mass[topic])


@inlined
def _count_move(table: WordTable, word: int, old: int, new: int) -> None:
    table.counts[word, old] -= 1
    table.counts[word, new] += 1
    table.sizes[old] -= 1
    table.sizes[new] += 1


@inlined
def move_token(table: WordTable, word: int, old: int, new: int) -> None:
    if not table.learning:
        return
    _count_move(table, word, old, new)
    rescale(table, old)
    rescale(table, new)
    entry = np.uint64(table.move_count[0])
    table.moves[entry, 0], table.moves[entry, 1], table.moves[entry, 2] = word, old, new
    table.move_count[0] += 1


@kernel
def replay_tokens(table: WordTable, moves: np.ndarray) -> None:
    """Catch up with the moves that another shard made."""
    for entry in range(len(moves)):
        _count_move(table, moves[entry, 0], moves[entry, 1], moves[entry, 2])
    for topic in range(len(table.sizes)):
        rescale(table, topic)
