"""The compiled entry points of the sampler. docs/methods/sctm.md gives the equations."""

import math

import numpy as np

from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.draws import uniform
from models_core.gibbs.words import WordTable, rescale
from models_core.sctm.article_steps import sample_article
from models_core.sctm.comment_steps import count_comments, sample_comment_words, sample_selectors
from models_core.sctm.corpus import Corpus
from models_core.sctm.posterior import Tallies
from models_core.sctm.state import (
    Chain,
    Priors,
    State,
    Thread,
    Workspace,
    length_of,
    pair_of,
    thread_at,
    tokens_of,
)


@kernel
def start_articles(corpus: Corpus, state: State, topics: int, vectors: int) -> None:
    """Random topics, and a passage of neighbouring sentences for each topic vector."""
    for number in range(len(state.streams)):
        thread, stream = thread_at(corpus, number), state.streams[number:]
        for sentence in range(thread.sentences):
            for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
                state.article_topics[token] = int(uniform(stream) * topics)
                state.article_vectors[token] = sentence * vectors // thread.sentences


@kernel
def start_comments(corpus: Corpus, state: State) -> None:
    """Every sentence selected, and for each word the topic of a random word of the article."""
    for number in range(len(state.streams)):
        thread, stream = thread_at(corpus, number), state.streams[number:]
        first_token = corpus.sentence_starts[thread.first_sentence]
        length = corpus.sentence_starts[thread.first_sentence + thread.sentences] - first_token
        for token in tokens_of(corpus.comment_starts, thread.first_comment, thread.comments):
            source = first_token + int(uniform(stream) * length)
            state.comment_topics[token] = state.article_topics[source]
        for comment in range(thread.comments):
            if length_of(corpus.comment_starts, thread.first_comment + comment):
                for sentence in range(thread.sentences):
                    words = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
                    state.selected[pair_of(thread, comment, sentence)] = words > 0


@kernel
def sweep_threads(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    first: int,
    end: int,
    tallies: Tallies,
    recording: bool,
) -> None:
    """Redraw every latent variable of threads `first` to `end`; if recording, tally the result."""
    for number in range(first, end):
        thread = thread_at(corpus, number)
        chain = Chain(corpus, state, table, priors, work, thread, state.streams[number:])
        if thread.comments:
            count_comments(chain)
        sample_article(chain)
        if thread.comments:
            sample_selectors(chain, tallies.selectors, recording)
            sample_comment_words(chain)
        if recording:
            _tally(corpus, state, thread, tallies)


@inlined
def _tally(corpus: Corpus, state: State, thread: Thread, tallies: Tallies) -> None:
    for sentence in range(thread.first_sentence, thread.first_sentence + thread.sentences):
        for token in tokens_of(corpus.sentence_starts, sentence):
            tallies.sentence_topics[sentence, state.article_topics[token]] += 1
            tallies.sentence_vectors[sentence, state.article_vectors[token]] += 1
    for comment in range(thread.first_comment, thread.first_comment + thread.comments):
        for token in tokens_of(corpus.comment_starts, comment):
            if state.comment_topics[token] < tallies.comment_topics.shape[1]:
                tallies.comment_topics[comment, state.comment_topics[token]] += 1
            else:
                tallies.irrelevant_words[comment] += 1


@kernel
def sample_inclusion(table: WordTable, rate_on: float, rate_off: float, stream: np.ndarray) -> None:
    """Redraw on[k, v] wherever the count is zero, under a Beta(rate_on, rate_off) prior.

    Nearly all of them end up off, so they are not drawn one by one. The prior odds bound the
    probability of being on: candidates arrive at that rate, as in a Poisson process, and are then
    thinned to the exact probability. `stream` is uint64 (1,).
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
    before = math.lgamma(mass) - math.lgamma(mass + size)
    return math.exp(math.lgamma(wider) - math.lgamma(wider + size) - before)
