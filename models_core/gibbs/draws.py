"""Random draws from streams that the caller owns, so that no result depends on thread timing."""

from typing import Any

import numpy as np

from models_core.gibbs.compiled import inlined
from models_core.gibbs.simd import LANES, Lanes, count_up_to, extract_lane, prefix_sums, reduce_add

Index = Any  # uint32 in compiled code, where an unsigned index needs no check for wrapping around

_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_streams(seed: int, count: int) -> np.ndarray:
    """The states of independent random streams: uint64 (count,)."""
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


@inlined
def uniform(stream: np.ndarray) -> float:
    """The next number in [0, 1) of the SplitMix64 stream whose state is `stream[0]`."""
    stream[0] += _STEP
    return _mix_bits(stream[0])


@inlined
def fill_uniform(draws: np.ndarray, stream: np.ndarray) -> None:
    """The same for a whole array, in a loop that vectorises."""
    state = stream[0]
    for index in range(len(draws)):
        state += _STEP
        draws[index] = _mix_bits(state)
    stream[0] = state


@inlined
def _mix_bits(bits: np.uint64) -> float:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def locate(weights: np.ndarray, sums: Lanes, target: float) -> Index:
    """The index that `target`, from zero to the total weight, falls on.

    `sums` adds up `weights` lane by lane. The search finds the lane and then the place in it,
    with no branch to mispredict. Rounding can, very rarely, land on a weight of zero.
    """
    running = prefix_sums(sums)
    lane = min(count_up_to(running, target), LANES - 1)
    index = lane
    if len(weights) > LANES:
        reached = extract_lane(running, lane) - extract_lane(sums, lane)
        for start in range(0, len(weights) - LANES, LANES):
            reached += weights[np.uint32(start + lane)]
            index += LANES * (reached <= target)
    return np.uint32(index)


@inlined
def redraw(weights: np.ndarray, sums: Lanes, current: int, staying: float, draw: float) -> Index:
    """An index drawn by `weights`, with `staying` in place of the zero weight of `current`.

    Gibbs weights leave out the item being sampled, which changes only that of its current value.
    So callers weigh the others with the counts as they stand, and the many items that stay put
    cost neither a search nor a write. An infinite `staying` always stays.
    """
    others = reduce_add(sums)
    target = np.float32(draw) * (others + np.float32(staying))
    if not target < others:
        return np.uint32(current)
    found = locate(weights, sums, target)
    return found if weights[found] > 0 else np.uint32(current)
