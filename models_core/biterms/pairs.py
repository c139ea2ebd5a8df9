"""Biterms: the pairs of words that stand near each other in a document."""

from typing import NamedTuple

import numpy as np

from models_core.text.vocabulary import Documents

WINDOW = 15  # the authors' default: both words lie within this many consecutive words
_BLOCK_WORDS = 1000
# Feature weights are whole numbers of this mean, so that float32 counts of them never drift.
FEATURE_UNITS = 16


class Biterms(NamedTuple):
    words: np.ndarray  # uint32 (biterms, 2)
    weights: np.ndarray  # float32 (biterms,): what each adds to the counts
    topics: np.ndarray  # uint32 (biterms,)


def word_pairs(documents: Documents, first: int, end: int) -> np.ndarray:
    """The biterms of documents `first` to `end`, as uint32 (biterms, 2).

    They come in blocks of running text, whose counts then stay in the cache. Within a block
    all neighbours come first, then all words two apart, and so on. That keeps the many biterms of
    one word away from each other, which the sampler's batches rely on.
    """
    starts = documents.starts[first : end + 1]
    positions, ends = np.arange(starts[0], starts[-1]), np.repeat(starts[1:], np.diff(starts))
    pairs = [np.zeros((0, 2), np.uint32)]
    for start in range(0, len(positions), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        partners = positions[block] + np.arange(1, WINDOW)[:, None]
        fits = partners < ends[block]
        own = np.broadcast_to(positions[block], fits.shape)
        pairs.append(documents.ids[np.column_stack([own[fits], partners[fits]])].astype(np.uint32))
    return np.concatenate(pairs)


def feature_weights(words: np.ndarray) -> np.ndarray:
    """Feature BTM's (1 + log tf) * log(1 + N / df), averaged over a biterm's two words.

    The paper divides by the number of terms, after which the priors drown the counts. These are
    scaled to a mean of FEATURE_UNITS instead, and the caller scales the priors alike.
    """
    term_counts = np.bincount(words.ravel())
    keys = words.min(axis=1).astype(np.int64) * len(term_counts) + words.max(axis=1)
    _, kinds, biterm_counts = np.unique(keys, return_inverse=True, return_counts=True)
    frequency = (1 + np.log(np.maximum(term_counts, 1)))[words].mean(axis=1)
    rarity = np.log1p(len(words) / biterm_counts)[kinds]
    weights = frequency * rarity
    return np.maximum(np.round(weights * FEATURE_UNITS / weights.mean()), 1).astype(np.float32)
