"""The compiled loops. A biterm's topic is drawn in proportion to
(n_z + alpha) * (n_w1|z + beta) * (n_w2|z + beta) / (sum of n_w|z + V * beta) ** 2.
"""

import numpy as np

from models_core.biterms.pairs import WINDOW, Biterms
from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.draws import locate, uniform
from models_core.gibbs.lanes import (
    LANES,
    Lanes,
    add,
    load,
    multiply,
    spread,
    store,
    total_of,
    with_lane,
)
from models_core.gibbs.words import WordTable


@kernel
def sweep_biterms(
    biterms: Biterms,
    table: WordTable,
    topic_prior: float,
    first: int,
    end: int,
    batch: int,
    stream: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Redraw the topics of biterms `first` to `end`. `scratch` is two padded rows of zeros.

    The biterms of a batch are drawn against the same counts, and their moves applied after. No
    draw then waits for the one before, which more than doubles the speed. A batch of one is exact.
    """
    weights, popularity = scratch[0], scratch[1]
    moves, moved = table.moves, np.uint64(0)
    for start in range(first, end, batch):
        for topic in range(len(table.sizes)):
            popularity[topic] = _popularity(table, topic_prior, topic, 0.0)
        applied = moved
        for biterm in range(np.uint64(start), np.uint64(min(start + batch, end))):
            old = biterms.topics[biterm]
            new = _draw(biterms, table, topic_prior, biterm, weights, popularity, uniform(stream))
            biterms.topics[biterm] = new
            # Always written and only sometimes kept: a branch here would be mispredicted.
            moves[moved, 0], moves[moved, 1], moves[moved, 2] = biterm, old, new
            moved += np.uint64(new != old)
        _apply(biterms, table, moves[applied:moved])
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
def _popularity(table: WordTable, topic_prior: float, topic: int, left_out: float) -> float:
    """The part of a topic's weight that does not depend on the words."""
    words = table.sizes[topic] - 2 * left_out
    return (words / 2 + topic_prior) / (words + table.prior_mass[topic]) ** 2


@inlined
def _draw(
    biterms: Biterms,
    table: WordTable,
    topic_prior: float,
    biterm: int,
    weights: np.ndarray,
    popularity: np.ndarray,
    draw: float,
) -> int:
    first, second = biterms.words[biterm, 0], biterms.words[biterm, 1]
    left, right = table.counts[first], table.counts[second]
    old, weight = biterms.topics[biterm], biterms.weights[biterm]
    own = weight + weight if first == second else weight
    staying = (left[old] - own + table.prior) * (right[old] - own + table.prior)
    staying *= np.float32(_popularity(table, topic_prior, old, weight))
    prior, sums = spread(table.prior), spread(0)
    for start in range(0, len(weights), LANES):
        words = multiply(add(load(left, start), prior), add(load(right, start), prior))
        block = with_lane(multiply(words, load(popularity, start)), old - start, staying)
        store(weights, start, block)
        sums = add(sums, block)
    return locate(weights, sums, np.float32(draw) * total_of(sums), old)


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
