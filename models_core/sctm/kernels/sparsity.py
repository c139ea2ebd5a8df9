"""Which words each topic may use."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.draws import uniform
from models_core.gibbs.words import WordTable, rescale


@kernel
def sample_inclusion(table: WordTable, rate_on: float, rate_off: float, stream: np.ndarray) -> None:
    """Redraw on[k, v] wherever the count is zero, under a Beta(rate_on, rate_off) prior.

    Nearly all of them end up off, so they are not drawn one by one. The prior odds bound the
    chance of being on; candidates arrive at that rate, as in a Poisson process, and each is then
    kept with the probability that makes its chance exact. `stream` is uint64 (1,).
    """
    topics = len(table.sizes) - 1  # The irrelevant topic uses every word.
    until_candidate = -math.log1p(-uniform(stream))
    for word in range(len(table.counts)):
        row = table.counts[word]
        included = used = np.int32(0)
        for topic in range(topics):
            included = np.int32(included + (row[topic] >= 0))
            used = np.int32(used + (row[topic] > 0))
        if included == used:
            if used == topics:
                continue
            hazard = (topics - used) * (rate_on + used) / (rate_off + topics - 1 - used)
            if hazard < until_candidate:
                until_candidate -= hazard
                continue

        others = np.int64(included)
        for topic in range(topics):
            if row[topic] > 0:
                continue
            if row[topic] == 0:
                others -= 1
                row[topic] = -table.prior
                table.prior_mass[topic] = max(table.prior_mass[topic] - table.prior, 0.0)
            prior_odds = (rate_on + others) / (rate_off + topics - 1 - others)
            until_candidate -= prior_odds
            if until_candidate < 0:
                until_candidate = -math.log1p(-uniform(stream))
                odds = prior_odds * _likelihood_ratio(table, topic)
                if uniform(stream) * -math.expm1(-prior_odds) < odds / (1 + odds):
                    others += 1
                    row[topic] = 0
                    table.prior_mass[topic] += table.prior
    for topic in range(topics):
        rescale(table, topic)


@inlined
def _likelihood_ratio(table: WordTable, topic: int) -> float:
    """What the topic's words lose in probability if it may use one more word that it never does."""
    size, mass = table.sizes[topic], table.prior_mass[topic]
    if not size:
        return 1.0
    wider = mass + table.prior
    return math.exp(
        math.lgamma(wider)
        - math.lgamma(mass)
        + math.lgamma(mass + size)
        - math.lgamma(wider + size)
    )
