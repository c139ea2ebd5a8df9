"""Co-occurrence counts, made a block of rows at a time so that pruning never sees them all."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

_PAIRS_IN_A_BLOCK = 3_000_000
# NPMI is smoothed with empty contexts, up to this many in all and at least one: among a handful of
# articles it would otherwise find no association between the very words that they share.
_FEWEST_CONTEXTS = 100


class Cooccurrence(NamedTuple):
    rows: Callable[[int, int], sparse.csr_array]  # the counts of nodes start to stop with all nodes
    pairs: np.ndarray  # (nodes,): the work of counting each row
    frequency: np.ndarray  # (nodes,): the contexts that hold each node
    contexts: float

    def blocks(self) -> Iterator[tuple[int, sparse.csr_array]]:
        block = np.cumsum(self.pairs) // _PAIRS_IN_A_BLOCK
        starts = np.flatnonzero(np.diff(block, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(block)], strict=True):
            yield start, self.rows(start, stop)


def articles_in_common(
    incidence: sparse.csr_array, weights: np.ndarray | None = None
) -> Cooccurrence:
    """`incidence` is (articles, nodes), with 1 where an article has a node."""
    weights = np.ones(incidence.shape[0], np.float32) if weights is None else weights
    transposed = (incidence.T @ sparse.diags_array(weights)).tocsr()
    return Cooccurrence(
        rows=lambda start, stop: transposed[start:stop] @ incidence,
        pairs=transposed @ np.diff(incidence.indptr),
        frequency=transposed.sum(axis=1),
        contexts=float(weights.sum()),
    )


def within_window(node: np.ndarray, sentence: np.ndarray, size: int, window: int) -> Cooccurrence:
    """How often two of `size` nodes fall among `window` consecutive ones of a sentence."""
    offsets = [offset for offset in range(1 - window, window) if offset]
    sentence = np.pad(sentence, (0, window), constant_values=-1)  # Also read at negative indices.

    def rows(start: int, stop: int) -> sparse.csr_array:
        here = np.flatnonzero((node >= start) & (node < stop))
        near = [here[sentence[here + offset] == sentence[here]] for offset in offsets]
        row = node[np.concatenate(near)] - start
        column = node[np.concatenate([at + by for at, by in zip(near, offsets, strict=True)])]
        ones = np.ones(len(row), np.float32)
        return sparse.csr_array((ones, (row, column)), shape=(stop - start, size))

    here = np.arange(len(node))
    neighbours = sum(sentence[here + offset] == sentence[here] for offset in offsets)
    pairs = np.bincount(node, neighbours, size)
    return Cooccurrence(rows, pairs, pairs, pairs.sum())


def raw_weights(counts: Cooccurrence) -> sparse.csr_array:
    """Every pair that occurs together, weighted by its count."""
    whole = sparse.vstack([block for _, block in counts.blocks()], format="csr")
    above = sparse.triu(whole, k=1, format="csr")
    return above + above.T


def association_weights(counts: Cooccurrence, neighbours: int, least: int) -> sparse.csr_array:
    """Each node's strongest edges by NPMI × log(1 + count), of pairs seen `least` times or more."""
    log_contexts = np.log(max(counts.contexts + 1, _FEWEST_CONTEXTS))
    information = log_contexts - np.log(np.maximum(counts.frequency, 1))
    kept = []
    for start, block in counts.blocks():
        entry = np.flatnonzero(block.data >= least)
        row = np.searchsorted(block.indptr, entry, "right") - 1 + start
        column, count = block.indices[entry], block.data[entry]
        npmi = (information[row] + information[column]) / (log_contexts - np.log(count)) - 1
        weight = npmi * np.log1p(count)
        entry = np.flatnonzero((weight > 0) & (row != column))
        entry = entry[best_in_each_row(row[entry], column[entry], weight[entry], neighbours)]
        kept.append((weight[entry], row[entry], column[entry]))
    weight, row, column = map(np.concatenate, zip(*kept, strict=True))
    chosen = sparse.csr_array((weight, (row, column)), shape=(len(information),) * 2)
    return chosen.maximum(chosen.T)


def best_in_each_row(
    row: np.ndarray, column: np.ndarray, value: np.ndarray, limit: int
) -> np.ndarray:
    """The indices of each row's `limit` highest values; ties go to the lower column."""
    order = np.lexsort((column, -value, row))
    ordered = row[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < limit]
