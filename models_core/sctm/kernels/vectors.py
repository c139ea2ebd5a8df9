"""The topic vector (j) of each article word."""

import numpy as np

from models_core.gibbs.compiled import inlined, step
from models_core.gibbs.draws import redraw, uniform
from models_core.gibbs.lanes import LANES, add, load, spread
from models_core.sctm.kernels.spans import fill
from models_core.sctm.state import ArticleCounts, Priors, State

_STALE = -1


@step
def sample_vectors(
    state: State, counts: ArticleCounts, priors: Priors, tokens: range, stream: np.ndarray
) -> None:
    """Redraw the vectors of one sentence's tokens."""
    fill(counts.sentence_vectors, 0)
    for token in tokens:
        counts.sentence_vectors[state.article_vectors[token]] += 1

    weights, broken_for = counts.vector_weights, _STALE
    for token in tokens:
        old, topic = state.article_vectors[token], state.article_topics[token]
        if old != broken_for:
            _break_stick(counts, priors, old, len(tokens))
            broken_for = old
        staying = counts.stick_pieces[old] * _topic_share(counts, priors, old, topic, 1)
        # No share is above one, so the other vectors weigh at most the rest of the stick. That
        # settles nearly every draw, since a sentence mostly keeps to one vector.
        draw, rest = uniform(stream), 1 - counts.stick_pieces[old]
        if draw * (rest + staying) >= rest:
            continue

        for vector in range(len(counts.stick_pieces)):
            share = _topic_share(counts, priors, vector, topic, 0)
            weights[vector] = counts.stick_pieces[vector] * share * (vector != old)
        sums = spread(0)
        for start in range(0, len(weights), LANES):
            sums = add(sums, load(weights, start))
        new = redraw(weights, sums, old, staying, draw)
        if new != old:
            state.article_vectors[token], broken_for = new, _STALE
            _count_token(counts, old, topic, -1)
            _count_token(counts, new, topic, 1)


@inlined
def _break_stick(counts: ArticleCounts, priors: Priors, left_out: int, length: int) -> None:
    """The sentence's weights on the vectors, without one of its words in vector `left_out`."""
    pieces, stick, words_left = counts.stick_pieces, 1.0, length - 1
    for vector in range(len(pieces) - 1):
        words = counts.sentence_vectors[vector] - (vector == left_out)
        share = (priors.stick_take + words) / (priors.stick_take + priors.stick_pass + words_left)
        pieces[vector] = stick * share
        stick -= pieces[vector]
        words_left -= words
    pieces[-1] = stick


@inlined
def _topic_share(
    counts: ArticleCounts, priors: Priors, vector: int, topic: int, left_out: int
) -> float:
    in_topic = counts.vector_topics[vector, topic] - left_out + priors.topic
    in_all = counts.vector_sizes[vector] - left_out + priors.n_topics * priors.topic
    return in_topic / in_all


@inlined
def _count_token(counts: ArticleCounts, vector: int, topic: int, change: int) -> None:
    counts.sentence_vectors[vector] += change
    counts.vector_topics[vector, topic] += change
    counts.vector_sizes[vector] += change
