"""Random draws from streams that the caller owns, so that no result depends on thread timing."""

import numpy as np

from models_core.gibbs.compiled import inlined

_BLOCK = 8


def new_streams(seed: int, count: int) -> np.ndarray:
    """The states of independent random streams: uint64 (count,)."""
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


@inlined
def uniform(stream: np.ndarray) -> float:
    """The next number in [0, 1) of the SplitMix64 stream whose state is `stream[0]`."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def locate(weights: np.ndarray, target: float, fallback: int) -> int:
    """Where the running sum of `weights` passes `target`; `fallback` if rounding leaves it short.

    Whole blocks are skipped first, as their sums vectorise and a running sum does not.
    """
    start = 0
    while start + _BLOCK < len(weights):
        block = np.float32(0)
        for offset in range(_BLOCK):
            block += weights[np.uint32(start + offset)]
        if target < block:
            break
        target -= block
        start += _BLOCK
    for index in range(start, len(weights)):
        target -= weights[np.uint32(index)]
        if target < 0:
            return index
    return fallback


@inlined
def redraw(weights: np.ndarray, total: float, current: int, staying: float, draw: float) -> int:
    """An index drawn by `weights`, which sum to `total`, with `staying` as the weight of `current`.

    Gibbs weights leave out the item being sampled, which changes only that of its current value.
    So callers weigh with the counts as they stand, and the many items that stay put cost neither
    a search nor a write. An infinite `staying` always stays.
    """
    others = total - weights[current]
    target = draw * (others + staying)
    if not target < others:
        return current
    weights[current] = 0
    return locate(weights, target, current)
