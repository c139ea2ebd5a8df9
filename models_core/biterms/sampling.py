"""Fitting the biterm topic model, and reading documents with it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from models_core.biterms.kernels import (
    add_document_topics,
    new_scratch,
    replay_biterms,
    sweep_biterms,
)
from models_core.biterms.pairs import FEATURE_UNITS, Biterms, feature_weights, word_pairs
from models_core.gibbs.arrays import padded_copy, padded_zeros
from models_core.gibbs.draws import new_streams
from models_core.gibbs.shards import SweepProgress, run_sweeps, shard_count, split_evenly
from models_core.gibbs.words import WordTable, count_words
from models_core.text.vocabulary import Documents

# A batch's draws do not see each other, so it stays a small part of the corpus.
_LARGEST_BATCH = 256
_FEWEST_BATCHES = 200
# Under a small word prior, words lock into the first topics that they happen on. So the run starts
# with one that weighs this share of an average topic, which lets whole groups of words move.
_LOOSE_PRIOR_SHARE = 0.15
_LOOSE_SHARE_OF_SWEEPS = 0.5


class BitermTopics(NamedTuple):
    word_probabilities: np.ndarray  # float32 (words, topics)
    topic_shares: np.ndarray  # float32 (topics,)


def fit_biterms(
    documents: Documents,
    vocabulary_size: int,
    n_topics: int,
    *,
    topic_prior: float,
    word_prior: float,
    weighted: bool,
    sweeps: int,
    seed: int,
    workers: int,
    progress: SweepProgress | None = None,
) -> BitermTopics:
    """The topics after the last sweep. `weighted` makes it Feature BTM."""
    lengths = np.diff(documents.starts)
    shards = split_evenly(lengths, shard_count(lengths.sum()))
    parts = [word_pairs(documents, first, end) for first, end in shards]
    sizes, words = [len(part) for part in parts], np.concatenate(parts)
    del parts
    if not len(words):
        raise ValueError("No text has two words, and this model learns from pairs of words.")
    weights, units = np.ones(len(words), np.float32), 1
    if weighted:
        weights, units = feature_weights(words), FEATURE_UNITS
    topics = np.random.default_rng(seed).integers(n_topics, size=len(words), dtype=np.uint32)
    biterms, topic_prior = Biterms(words, weights, topics), float(topic_prior * units)

    starts = np.cumsum([0, *sizes]).tolist()
    batch = min(max(len(words) // _FEWEST_BATCHES, 1), _LARGEST_BATCH)
    streams = new_streams(seed, len(shards))
    scratch = [new_scratch(n_topics, batch) for _ in shards]

    def advance(sweep: int, shard: int, table: WordTable) -> None:
        span = starts[shard : shard + 2]
        sweep_biterms(
            biterms, table, topic_prior, float(units), *span, streams[shard:], scratch[shard]
        )

    def run_stage(prior: float, stage: range) -> WordTable:
        shape, replay = (vocabulary_size, n_topics), partial(replay_biterms, biterms)
        table = count_words(
            words.ravel(), topics.repeat(2), shape, prior * units, weights.repeat(2)
        )
        return run_sweeps(
            table, sizes, advance, stage, workers=workers, replay=replay, after=report
        )

    def report(sweep: int) -> None:
        if progress:
            progress(sweep + 1, sweeps)

    loose_sweeps = int(_LOOSE_SHARE_OF_SWEEPS * sweeps)
    loose_prior = _LOOSE_PRIOR_SHARE * words.size / (n_topics * vocabulary_size)
    run_stage(max(loose_prior, word_prior), range(loose_sweeps))
    table = run_stage(word_prior, range(loose_sweeps, sweeps))
    mass = np.maximum(table.counts[:, :n_topics], 0) + table.prior
    shares = table.sizes / 2 + topic_prior
    return BitermTopics(mass / mass.sum(axis=0), (shares / shares.sum()).astype(np.float32))


def document_topics(documents: Documents, topics: BitermTopics) -> np.ndarray:
    """The mean of p(topic | biterm) over each document's biterms: float32 (documents, topics).

    A document of one word gets p(topic | word), and an empty one zeros.
    """
    lengths, n_topics = np.diff(documents.starts), len(topics.topic_shares)
    totals = padded_zeros(len(lengths), n_topics)
    add_document_topics(*documents, *map(padded_copy, topics), totals)
    totals = totals[:, :n_topics]
    lone_words = documents.ids[documents.starts[:-1][lengths == 1]]
    totals[lengths == 1] = topics.word_probabilities[lone_words] * topics.topic_shares
    return totals / np.where(lengths, totals.sum(axis=1), 1)[:, None]
