"""The compiled loops. A biterm's topic is drawn in proportion to
(n_z + alpha) * (n_w1|z + beta) * (n_w2|z + beta) / (sum of n_w|z + V * beta) ** 2.
"""

from typing import NamedTuple

import numpy as np

from models_core.biterms.pairs import WINDOW, Biterms
from models_core.gibbs.arrays import padded_zeros, private_zeros
from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.draws import fill_uniform, locate
from models_core.gibbs.lanes import (
    LANES,
    Lanes,
    add,
    lane_at,
    load,
    multiply,
    running_sums,
    spread,
    store,
    total_of,
    with_lane,
)
from models_core.gibbs.words import WordTable


class Scratch(NamedTuple):
    """One shard's working room, float32 unless marked."""

    weights: np.ndarray  # (topics padded,)
    popularity: np.ndarray  # (topics padded,): the part of a topic's weight that no word affects
    own_popularity: np.ndarray  # (topics padded,): the same without one biterm of mean weight
    draws: np.ndarray  # (batch,): uniform numbers
    drawn: np.ndarray  # uint32 (batch,): the topics that they fall on


def new_scratch(n_topics: int, batch: int) -> Scratch:
    weights, popularity, own_popularity = padded_zeros(3, n_topics)
    drawn = private_zeros(batch, dtype=np.uint32)
    return Scratch(weights, popularity, own_popularity, private_zeros(batch), drawn)


@kernel
def sweep_biterms(
    biterms: Biterms,
    table: WordTable,
    topic_prior: float,
    mean_weight: float,
    first: int,
    end: int,
    stream: np.ndarray,
    scratch: Scratch,
) -> None:
    """Redraw the topics of biterms `first` to `end`.

    The biterms of a batch are drawn against the same counts, and their moves applied after, so
    that no draw waits for the one before. A batch of one is plain Gibbs sampling.
    """
    moved = np.uint64(0)
    for start in range(first, end, len(scratch.draws)):
        for topic in range(len(table.sizes)):
            size, mass = table.sizes[topic] / 2, table.prior_mass[topic]
            scratch.popularity[topic] = _popularity(size, topic_prior, mass)
            scratch.own_popularity[topic] = _popularity(size - mean_weight, topic_prior, mass)
        fill_uniform(scratch.draws, stream)
        batch = range(np.uint64(start), np.uint64(min(start + len(scratch.draws), end)))
        # Compiled apart for a few topics, where the loops over them then vanish.
        if len(scratch.weights) == LANES:
            count = _draw_batch(biterms, table, batch, scratch, LANES, table.moves[moved:])
        else:
            count = _draw_batch(
                biterms, table, batch, scratch, len(scratch.weights), table.moves[moved:]
            )
        _apply(biterms, table, table.moves[moved : moved + count])
        moved += count
    table.move_count[0] = moved


@kernel
def replay_biterms(biterms: Biterms, table: WordTable, moves: np.ndarray) -> None:
    _apply(biterms, table, moves)


@kernel
def add_document_topics(
    ids: np.ndarray,
    starts: np.ndarray,
    word_probabilities: np.ndarray,
    topic_shares: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add p(topic | biterm), for each biterm of a document, to its row of `totals`."""
    for document in range(len(totals)):
        row, end = totals[document], starts[document + 1]
        for first in range(starts[document], end):
            left = word_probabilities[ids[first]]
            for second in range(first + 1, min(first + WINDOW, end)):
                right, sums = word_probabilities[ids[second]], spread(0)
                for start in range(0, len(row), LANES):
                    sums = add(sums, _joint(left, right, topic_shares, start))
                scale = spread(1 / total_of(sums))
                for start in range(0, len(row), LANES):
                    share = multiply(_joint(left, right, topic_shares, start), scale)
                    store(row, start, add(load(row, start), share))


@inlined
def _joint(left: np.ndarray, right: np.ndarray, topic_shares: np.ndarray, start: int) -> Lanes:
    return multiply(multiply(load(left, start), load(right, start)), load(topic_shares, start))


@inlined
def _popularity(size: float, topic_prior: float, prior_mass: float) -> float:
    size = max(size, 0.0)
    return (size + topic_prior) / (2 * size + prior_mass) ** 2


@inlined
def _draw_batch(
    biterms: Biterms,
    table: WordTable,
    batch: range,
    scratch: Scratch,
    width: int,
    moves: np.ndarray,
) -> np.uint64:
    """Returns how many biterms moved, and lists them in `moves`."""
    weights, prior, moved = scratch.weights[:width], spread(table.prior), np.uint64(0)
    for place, biterm in enumerate(batch):
        first, second = biterms.words[biterm, 0], biterms.words[biterm, 1]
        left, right = table.counts[first], table.counts[second]
        old, own = biterms.topics[biterm], biterms.weights[biterm]
        own *= np.float32(1 + (first == second))
        staying = (left[old] - own + table.prior) * (right[old] - own + table.prior)
        staying *= scratch.own_popularity[old]
        sums = spread(-0.0)
        for start in range(0, width, LANES):
            words = multiply(add(load(left, start), prior), add(load(right, start), prior))
            block = with_lane(
                multiply(words, load(scratch.popularity, start)), old - start, staying
            )
            store(weights, start, block)
            sums = add(sums, block)
        total = lane_at(running_sums(sums), LANES - 1)
        scratch.drawn[np.uint64(place)] = locate(
            weights, sums, scratch.draws[np.uint64(place)] * total
        )

    last_topic = np.uint32(len(table.sizes) - 1)
    for place, biterm in enumerate(batch):
        old, new = biterms.topics[biterm], min(scratch.drawn[np.uint64(place)], last_topic)
        biterms.topics[biterm] = new
        # Always written and only sometimes kept: a branch here would be mispredicted.
        moves[moved, 0], moves[moved, 1], moves[moved, 2] = biterm, old, new
        moved += np.uint64(new != old)
    return moved


@inlined
def _apply(biterms: Biterms, table: WordTable, moves: np.ndarray) -> None:
    for entry in range(len(moves)):
        biterm, old, new = moves[entry, 0], moves[entry, 1], moves[entry, 2]
        weight = biterms.weights[biterm]
        for side in range(2):
            table.counts[biterms.words[biterm, side], old] -= weight
            table.counts[biterms.words[biterm, side], new] += weight
        table.sizes[old] -= 2 * weight
        table.sizes[new] += 2 * weight
