"""Topics from articles: graph, communities, ranked words, and each article's topic."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from models_core.text.language import detect_language
from models_core.wordgraph.communities import find_communities, pageranks
from models_core.wordgraph.corpus import build_corpus
from models_core.wordgraph.graph import Vectors, WordGraph, build_graph, join_graphs, join_vectors
from models_core.wordgraph.phrases import Collocations
from models_core.wordgraph.settings import Settings
from models_core.wordgraph.tokens import TokenizedArticle, tokenize

DEFAULTS = Settings()
NO_TOPIC = -1
SHOWN_PHRASES = 12
_SEARCH_STEPS, _SEARCH_FIRST_STEP = 10, 8.0
# (articles in the corpus, articles that a topic must lead, words that it must have)
_LEAST_SIZE = ((200, 3, 5), (15, 2, 4), (0, 1, 2))
# Below this cosine, an article has only a stray word or two of the topic.
_LEAST_COSINE = 0.06
# How much stronger an edge counts when an earlier run had its two words in one topic.
_CONTINUITY_BOOST = 2.0


class Topic(NamedTuple):
    """A community's words, by falling PageRank."""

    nodes: np.ndarray
    ranks: np.ndarray  # sums to 1
    terms: list[str]  # lemmas, which identify a word
    words: list[str]  # the same words as they are written
    phrases: list[str]  # the first words, joined into the phrases that they are used in


class Topics(NamedTuple):
    graph: WordGraph
    topics: list[Topic]  # for each language, those with most articles first
    cosines: np.ndarray  # (articles, topics): the cosine of an article's words and a topic's
    vectors: Vectors
    collocations: Collocations

    @property
    def shares(self) -> np.ndarray:
        """(articles, topics): a row sums to 1, or to 0 for an article with no topic's words."""
        total = self.cosines.sum(axis=1, keepdims=True)
        return self.cosines / np.where(total > 0, total, 1)

    @property
    def assignments(self) -> np.ndarray:
        """Each article's main topic, or NO_TOPIC."""
        return _main_topics(self.cosines)


def find_topics(
    articles: Sequence[TokenizedArticle],
    settings: Settings = DEFAULTS,
    earlier: Sequence[Collection[str]] = (),
) -> Topics:
    """The topics of one or more articles. Each language has a graph of its own.

    `earlier` holds the terms of topics found before in mostly the same articles. Where the
    evidence is close, words then stay together as they were.
    """
    if not articles:
        raise ValueError("There are no articles to find topics in.")
    groups, parts = by_language(articles), []
    for numbers in groups:
        count = settings.topic_count
        count = count and max(1, round(count * len(numbers) / len(articles)))
        parts.append(_in_one_language([articles[n] for n in numbers], settings, earlier, count))

    places = np.concatenate(groups)
    topics: list[Topic] = []
    cosines = np.zeros((len(articles), sum(len(part.topics) for part in parts)), np.float32)
    first_node = 0
    for numbers, part in zip(groups, parts, strict=True):
        cosines[numbers, len(topics) : len(topics) + len(part.topics)] = part.cosines
        topics += [topic._replace(nodes=topic.nodes + first_node) for topic in part.topics]
        first_node += len(part.graph.terms)
    for part in parts[1:]:
        parts[0].collocations.include(part.collocations)
    graph = join_graphs([part.graph for part in parts], places)
    vectors = join_vectors([part.vectors for part in parts], places)
    return Topics(graph, topics, cosines, vectors, parts[0].collocations)


def by_language(articles: Sequence[TokenizedArticle]) -> list[list[int]]:
    """Positions in `articles`, the commonest language first."""
    groups = defaultdict(list)
    for number, article in enumerate(articles):
        groups[article.language].append(number)
    return sorted(groups.values(), key=len, reverse=True)


def _in_one_language(
    articles: Sequence[TokenizedArticle],
    settings: Settings,
    earlier: Sequence[Collection[str]],
    count: int | None,
) -> Topics:
    corpus = build_corpus(articles, settings.stop_words)
    graph, vectors = build_graph(corpus, settings)
    adjacency = _boost_earlier_topics(graph, earlier)

    resolution = settings.resolution or _resolution(len(articles), settings)

    def ranks_at(resolution: float) -> sparse.csr_array:
        return _ranked_topics(graph, find_communities(adjacency, settings, resolution))

    if count and settings.method != "cpm":
        ranks = _nearest_count(ranks_at, resolution, count)[:count]
    else:
        ranks = ranks_at(resolution)[:count]

    collocations = Collocations(corpus)
    topics = [_topic(graph, ranks[[row]], collocations) for row in range(ranks.shape[0])]
    return Topics(graph, topics, _cosines(graph, ranks), vectors, collocations)


def _nearest_count(
    ranks_at: Callable[[float], sparse.csr_array], resolution: float, count: int
) -> sparse.csr_array:
    """Bisects the resolution for `count` topics, and failing that prefers a few too many."""
    tries, step = [], _SEARCH_FIRST_STEP
    for _ in range(_SEARCH_STEPS):
        tries.append(ranks := ranks_at(resolution))
        found, nodes = ranks.shape
        if found == count:
            break
        # Far too high a resolution also gives few topics, since tiny communities are dropped.
        is_too_coarse = found < count and ranks.nnz > nodes / 2
        resolution *= step if is_too_coarse else 1 / step
        step **= 0.5
    return min(tries, key=lambda tried: (tried.shape[0] < count, abs(tried.shape[0] - count)))


def _resolution(article_count: int, settings: Settings) -> float:
    """Modularity's own 1 merges stories in a large corpus, and splits them in a tiny one."""
    if settings.weights == "raw":
        return 1.0
    return float(np.interp(np.log(article_count), np.log([1, 10, 500]), [0.5, 0.9, 1.5]))


def _boost_earlier_topics(graph: WordGraph, earlier: Sequence[Collection[str]]) -> sparse.csr_array:
    topic_of = {term: number for number, terms in enumerate(earlier) for term in terms}
    topic = np.array([topic_of.get(term, NO_TOPIC) for term in graph.terms], int)
    links = graph.adjacency.tocoo(copy=True)
    links.data[(topic[links.row] == topic[links.col]) & (topic[links.row] != NO_TOPIC)] *= (
        _CONTINUITY_BOOST
    )
    return links.tocsr()


def _ranked_topics(graph: WordGraph, communities: list[np.ndarray]) -> sparse.csr_array:
    """The PageRanks of the communities that are large enough, those with most articles first."""
    size = graph.tfidf.shape[0]
    articles, words = next(least[1:] for least in _LEAST_SIZE if size >= least[0])
    words = max(2, min(words, max(map(len, communities), default=0)))
    communities = [members for members in communities if len(members) >= words]
    if not communities:
        return sparse.csr_array((0, len(graph.terms)))
    ranks = pageranks(graph, communities)
    main = _main_topics(_cosines(graph, ranks))
    article_counts = np.bincount(main[main != NO_TOPIC], minlength=len(communities))
    order = np.argsort(-article_counts, kind="stable")
    return ranks[order[article_counts[order] >= articles]]


def _cosines(graph: WordGraph, ranks: sparse.csr_array) -> np.ndarray:
    # Ranks sum to 1, so their roots have unit length: a large community gains nothing by its size.
    return (graph.tfidf @ ranks.sqrt().T).astype(np.float32).toarray()


def _main_topics(cosines: np.ndarray) -> np.ndarray:
    if not cosines.shape[1]:
        return np.full(len(cosines), NO_TOPIC)
    return np.where(cosines.max(axis=1) >= _LEAST_COSINE, cosines.argmax(axis=1), NO_TOPIC)


def _topic(graph: WordGraph, ranks: sparse.csr_array, collocations: Collocations) -> Topic:
    order = np.lexsort((ranks.indices, -ranks.data))
    nodes = ranks.indices[order]
    terms, words = [graph.terms[node] for node in nodes], [graph.labels[node] for node in nodes]
    phrases = collocations.phrases(terms, words, SHOWN_PHRASES)
    return Topic(nodes, ranks.data[order], terms, words, phrases)


def topics_of_texts(
    texts: Sequence[str],
    method: str = "leiden",
    *,
    seed: int = 0,
    k: int | None = None,
    language: str | None = None,
    usual_language: str = "en",
    outlets: Sequence[str] | None = None,
    top: int = 20,
) -> tuple[list[list[str]], list[int]]:
    """Each topic's `top` words as they are written, and each text's topic (-1 for none).

    `k` asks for that many topics; there are fewer where the graph does not hold so many. Without
    `language` a text is taken to be in `usual_language`, unless it is clearly in another.
    `outlets`, one a text, keeps their names out.
    """
    if not texts:
        return [], []

    articles = [
        tokenize(text, language or detect_language(text, usual_language), outlet)
        for text, outlet in zip(texts, outlets or [""] * len(texts), strict=True)
    ]
    found = find_topics(articles, Settings(method=method, seed=seed, topic_count=k))
    return [topic.words[:top] for topic in found.topics], found.assignments.tolist()
