"""The sampler against the joint distribution, written out from the model and enumerated."""

import math
from collections import Counter
from functools import cache
from itertools import chain, product

import numpy as np
import pytest

from models_core.gibbs.draws import new_streams
from models_core.gibbs.words import count_words, shard_copy
from models_core.sctm.corpus import ThreadWords, pack_threads
from models_core.sctm.estimator import SCTM
from models_core.sctm.kernels import sample_inclusion, start_comments, sweep_threads
from models_core.sctm.posterior import new_tallies
from models_core.sctm.settings import Settings
from models_core.sctm.state import new_state, new_workspace, priors_of

WORDS, TOPICS = 3, 2
THREAD = ThreadWords(sentences=[[0, 0], [1]], comments=[[0, 2], [1]])
ARTICLE_WORDS, SENTENCE_OF = (0, 0, 1), (0, 0, 1)
COMMENT_WORDS, COMMENT_OF = (0, 2, 1), (0, 0, 1)
FULL = Settings(
    n_topics=TOPICS,
    n_vectors=2,
    topic_prior=0.5,
    word_prior=0.3,
    stick_prior=(0.6, 1.1),
    selection_rate=0.35,
    relevance_prior=(1.5, 0.8),
    sparsity_prior=(2.4, 1.2),
)
CORR_LDA = Settings.corr_lda(n_topics=TOPICS, topic_prior=0.7, word_prior=0.2)


def polya(counts, priors):
    """The probability of a sequence with these counts under a Dirichlet prior."""
    rising = math.prod(
        prior + n for count, prior in zip(counts, priors, strict=True) for n in range(count)
    )
    return rising / math.prod(sum(priors) + n for n in range(sum(counts)))


@cache
def words_given_topics(settings, sources):
    """p(words | the topic that emitted each), summed over `on`; and the mean number that are on."""
    used = Counter(zip(sources, ARTICLE_WORDS + COMMENT_WORDS, strict=True))
    choices = (0, 1) if settings.sparsity_prior else (1,)
    total = included = 0
    for flat in product(choices, repeat=TOPICS * WORDS):
        on = [flat[:WORDS], flat[WORDS:], (1,) * WORDS]
        if any(not on[topic][word] for topic, word in used):
            continue
        chance = 1
        for topic, row in enumerate(on):
            counts = [used[topic, word] for word in range(WORDS) if row[word]]
            chance *= polya(counts, [settings.word_prior] * len(counts))
        if settings.sparsity_prior:
            a, b = settings.sparsity_prior
            for word in range(WORDS):
                topics = on[0][word] + on[1][word]
                chance *= polya([topics, TOPICS - topics], [a / WORDS, b])
        total += chance
        included += chance * sum(flat)
    return total, included / total


def article_chance(settings, vectors, topics):
    chance = 1
    for vector in range(settings.n_vectors):
        own = [topic for topic, j in zip(topics, vectors, strict=True) if j == vector]
        chance *= polya([own.count(k) for k in range(TOPICS)], [settings.topic_prior] * TOPICS)
    for sentence, vector in product(range(2), range(settings.n_vectors - 1)):
        own = [j for j, s in zip(vectors, SENTENCE_OF, strict=True) if s == sentence]
        chance *= polya([own.count(vector), sum(j > vector for j in own)], settings.stick_prior)
    return chance


def comments_chance(settings, topics, selected, comment_topics, relevant):
    chance, rate = 1, settings.selection_rate
    for comment, chosen in enumerate(selected):
        chance *= math.prod(rate if on else 1 - rate for on in chosen)
        selected_topics = [topic for topic, s in zip(topics, SENTENCE_OF, strict=True) if chosen[s]]
        own = [token for token, e in enumerate(COMMENT_OF) if e == comment]
        chance *= math.prod(
            selected_topics.count(comment_topics[token]) / len(selected_topics) for token in own
        )
        if settings.relevance_prior:
            kept = sum(relevant[token] for token in own)
            chance *= polya([kept, len(own) - kept], settings.relevance_prior)
    return chance


def summary(vectors, topics, selected, sources):
    """Statistics that do not depend on how the topics are numbered."""
    relevant = [source != TOPICS for source in sources]
    alike = [topics[0] == other for other in (*topics[1:], *sources)]
    return [*vectors, vectors[0] == vectors[1], *selected, *relevant, *alike]


def exact_means(settings, emission):
    selections = [(1, 1)] if settings.selection_rate == 1 else [(1, 0), (0, 1), (1, 1)]
    switches = (0, 1) if settings.relevance_prior else (1,)
    rows, weights = [], []
    for topics in product(range(TOPICS), repeat=3):
        groupings = product(range(settings.n_vectors), repeat=3)
        articles = {vectors: article_chance(settings, vectors, topics) for vectors in groupings}
        for selected, comment_topics, relevant in product(
            product(selections, repeat=2),
            product(range(TOPICS), repeat=3),
            product(switches, repeat=3),
        ):
            chance = comments_chance(settings, topics, selected, comment_topics, relevant)
            sources = [y if t else TOPICS for y, t in zip(comment_topics, relevant, strict=True)]
            words, included = emission(settings, (*topics, *sources))
            for vectors, article in articles.items():
                row = summary(vectors, topics, chain(*selected), sources)
                rows.append([*row, included / (TOPICS * WORDS)])
                weights.append(article * chance * words)
    return np.average(rows, axis=0, weights=weights)


def sampled_means(settings, sweeps):
    corpus = pack_threads([THREAD], WORDS)
    state, sparsity_stream = new_state(corpus, new_streams(1, 1)), new_streams(2, 1)
    start_comments(corpus, state)
    words, shape = np.array(ARTICLE_WORDS + COMMENT_WORDS), (WORDS, TOPICS + 1)
    table = shard_copy(count_words(words, 0 * words, shape, settings.word_prior), len(words))
    priors, work = priors_of(settings), new_workspace(corpus, settings)
    tallies, rows = new_tallies(corpus, settings), []
    for _ in range(sweeps):
        table.move_count[0] = 0
        sweep_threads(corpus, state, table, priors, work, 0, 1, tallies, False)
        if settings.sparsity_prior:
            a, b = settings.sparsity_prior
            sample_inclusion(table, a / WORDS, b, sparsity_stream)
        topics, vectors, sources, selected, _ = (part.tolist() for part in state)
        included = np.count_nonzero(table.counts[:, :TOPICS] >= 0) / (TOPICS * WORDS)
        rows.append([*summary(vectors, topics, selected, sources), included])
    return np.mean(rows, axis=0)


@pytest.mark.parametrize("settings", [FULL, CORR_LDA], ids=["sctm", "corr-lda"])
def test_the_chain_visits_states_as_often_as_the_exact_posterior_says(settings):
    exact = exact_means(settings, words_given_topics)
    assert sampled_means(settings, sweeps=60_000) == pytest.approx(exact, abs=0.015)


def test_folding_in_matches_the_exact_posterior_under_frozen_topics():
    arrays = SCTM(FULL).fit([THREAD], WORDS).to_arrays()
    model = SCTM.from_arrays(arrays | {"counts": np.array([[5, 1, 0], [0, 4, 1], [-1, 1, 3]])})
    frozen = np.vstack([model.word_probabilities_, model.irrelevant_probabilities_])

    def emission(settings, sources):
        return frozen[sources, ARTICLE_WORDS + COMMENT_WORDS].prod(), 0

    exact = exact_means(FULL, emission)
    found = model.transform([THREAD], sweeps=60_000)[0]
    assert found.sentence_vectors[:, 1] == pytest.approx([exact[:2].mean(), exact[2]], abs=0.015)
    assert found.selectors.ravel() == pytest.approx(exact[4:8], abs=0.015)
    assert 1 - found.irrelevant_share == pytest.approx([exact[8:10].mean(), exact[10]], abs=0.015)
