"""From a corpus to its weighted graph."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from models_core.text.frequency import word_list, zipf_frequency
from models_core.text.tfidf import document_frequency, idf, tfidf
from models_core.wordgraph import edges
from models_core.wordgraph.corpus import Corpus
from models_core.wordgraph.nodes import Nodes, find_nodes, proper_nouns
from models_core.wordgraph.settings import Settings

# Raw weights join nearly every pair, so their graph grows with the square of this.
MAX_NODES = {"association": 20_000, "raw": 1_500}
_SPARSE_TO_DENSE = (0.2, 0.38)  # The share of an article's key words that have an edge.
_HEADLINE_WEIGHT = 3
_COUNT_DAMPING = 0.75
# (key words in the corpus, how often a pair must be seen): a small corpus has few repeats.
_MIN_COOCCURRENCES = ((4000, 3), (600, 2))
# So few articles cannot tell a common word from a rare one, and general usage is asked too.
_FEW_ARTICLES, _ARTICLES_TO_TRUST = 100, 60
_COMMONEST_ZIPF, _RAREST_ZIPF = 5.6, 3.2


class Vectors(NamedTuple):
    """Articles by all their words, of which the graph keeps only those with an edge."""

    terms: list[str]
    labels: list[str]
    is_name: np.ndarray  # (terms,)
    idfs: np.ndarray  # (terms,)
    tfidf: sparse.csr_array  # (articles, terms), in rows of unit length


class WordGraph(NamedTuple):
    terms: list[str]
    labels: list[str]
    adjacency: sparse.csr_array  # (nodes, nodes), symmetric
    tfidf: sparse.csr_array  # (articles, nodes), of rows that had unit length over all words

    def only(self, nodes: np.ndarray) -> "WordGraph":
        return WordGraph(
            [self.terms[node] for node in nodes],
            [self.labels[node] for node in nodes],
            self.adjacency[nodes][:, nodes],
            self.tfidf[:, nodes],
        )


def weigh(corpus: Corpus, nodes: Nodes, idfs: Mapping[str, float] | None = None) -> Vectors:
    """By the corpus's own IDF or, for a few new articles, by `idfs`, whose "" is for the rest."""
    uses = np.where(corpus.in_headline[nodes.token], _HEADLINE_WEIGHT, 1).astype(np.float32)
    shape = corpus.article_count, len(nodes.terms)
    counts = sparse.csr_array((uses, (corpus.article[nodes.token], nodes.node)), shape=shape)
    if idfs is None:
        weights = _term_weights(corpus, nodes.labels, document_frequency(counts))
    else:
        weights = np.array([idfs.get(term, idfs[""]) for term in nodes.terms])
    names = set(compress(corpus.terms, proper_nouns(corpus)))
    is_name = np.array([term in names for term in nodes.terms], bool)
    weighted = tfidf(counts.power(_COUNT_DAMPING), weights)
    return Vectors(nodes.terms, nodes.labels, is_name, weights, weighted)


def build_graph(corpus: Corpus, settings: Settings) -> tuple[WordGraph, Vectors]:
    """The graph, without isolated nodes. Nodes are numbered by falling TF-IDF mass."""
    nodes = find_nodes(corpus, settings.nodes)
    vectors = weigh(corpus, nodes)
    weights = vectors.tfidf
    frequency, mass = document_frequency(weights), weights.sum(axis=0)

    key_words = np.minimum(np.diff(weights.indptr), settings.key_words).sum()
    least_pairs = next((least for size, least in _MIN_COOCCURRENCES if key_words >= size), 1)
    if settings.nodes == "phrases":  # They recur far less than words.
        least_pairs = min(least_pairs, 2)

    kept = np.lexsort((-mass, -frequency))[: settings.max_nodes or MAX_NODES[settings.weights]]
    kept = kept[frequency[kept] >= least_pairs]
    # Ties between edges go to the lower number, which this order makes the weightier word.
    kept = kept[np.argsort(-mass[kept], kind="stable")]
    weights = weights[:, kept]
    if not len(kept):
        return WordGraph([], [], sparse.csr_array((0, 0)), weights), vectors

    if settings.edges == "window":
        number = np.full(len(nodes.terms), -1)
        number[kept] = np.arange(len(kept))
        node, sentence = number[nodes.node], corpus.sentence[nodes.token]
        at = node >= 0
        together = edges.within_window(node[at], sentence[at], len(kept), settings.window)
    elif settings.weights == "raw":
        together = edges.articles_in_common(_top_terms(weights, len(kept)))
    else:
        together = _key_words_in_common(_top_terms(weights, settings.key_words), least_pairs)
    if settings.weights == "raw":
        adjacency = edges.raw_weights(together)
    else:
        adjacency = edges.association_weights(together, settings.neighbours, least_pairs)

    terms, labels = [nodes.terms[node] for node in kept], [nodes.labels[node] for node in kept]
    linked_nodes = np.flatnonzero(np.diff(adjacency.indptr))
    return WordGraph(terms, labels, adjacency, weights).only(linked_nodes), vectors


def join_graphs(graphs: Sequence[WordGraph], articles: np.ndarray) -> WordGraph:
    """Graphs of different articles side by side. `articles` gives each of their rows its place."""
    weights = sparse.block_diag([graph.tfidf for graph in graphs], format="csr")
    return WordGraph(
        [term for graph in graphs for term in graph.terms],
        [label for graph in graphs for label in graph.labels],
        sparse.block_diag([graph.adjacency for graph in graphs], format="csr"),
        weights[np.argsort(articles)],
    )


def join_vectors(parts: Sequence[Vectors], articles: np.ndarray) -> Vectors:
    """As `join_graphs`. A term that several parts have becomes one, as the first of them has it."""
    terms = [term for part in parts for term in part.terms]
    labels = [label for part in parts for label in part.labels]
    _, first, column = np.unique(np.array(terms, object), return_index=True, return_inverse=True)
    apart = sparse.block_diag([part.tfidf for part in parts], format="csr", dtype=np.float32)
    together = (apart.data, column[apart.indices].astype(np.int32), apart.indptr)
    return Vectors(
        [terms[at] for at in first],
        [labels[at] for at in first],
        np.concatenate([part.is_name for part in parts])[first],
        np.concatenate([part.idfs for part in parts])[first],
        sparse.csr_array(together, shape=(len(articles), len(first)))[np.argsort(articles)],
    )


def _key_words_in_common(incidence: sparse.csr_array, least_pairs: int) -> edges.Cooccurrence:
    """Co-occurrence of key words, with more weight for the articles that have fewest edges.

    Where subjects seldom recur, two such articles are then enough to make an edge. The number
    boosted moves gradually with the corpus, since a switch would upset every topic as it flipped.
    """
    plain = edges.articles_in_common(incidence)
    if least_pairs <= 2:
        return plain
    is_linked = np.diff(edges.association_weights(plain, 1, least_pairs).indptr) > 0
    linked_share = incidence @ is_linked / np.maximum(np.diff(incidence.indptr), 1)
    boosted = round(len(linked_share) * np.interp(linked_share.mean(), _SPARSE_TO_DENSE, [1, 0]))
    weights = np.ones(len(linked_share), np.float32)
    weights[np.argsort(linked_share, kind="stable")[:boosted]] = least_pairs / 2
    return edges.articles_in_common(incidence, weights)


def _term_weights(corpus: Corpus, labels: list[str], frequency: np.ndarray) -> np.ndarray:
    """IDF, blended with general word frequency where the articles are too few to go by."""
    in_corpus = idf(frequency, corpus.article_count)
    if corpus.article_count >= _FEW_ARTICLES or not word_list(corpus.language):
        return in_corpus
    zipf = np.array([zipf_frequency(label, corpus.language) for label in labels])
    in_general = np.interp(zipf, [_RAREST_ZIPF, _COMMONEST_ZIPF], [1, 0.05])
    # The fewer the articles, the more a word that they share is a subject and not a commonplace.
    trust = min(1, corpus.article_count / _ARTICLES_TO_TRUST)
    return in_general * ((1 - trust) * frequency**0.4 + trust * in_corpus)


def _top_terms(weights: sparse.csr_array, limit: int) -> sparse.csr_array:
    """Ones at each article's `limit` highest weights."""
    entries = weights.tocoo()
    best = edges.best_in_each_row(entries.row, entries.col, entries.data, limit)
    ones = np.ones(len(best), np.float32)
    return sparse.csr_array((ones, (entries.row[best], entries.col[best])), shape=weights.shape)
