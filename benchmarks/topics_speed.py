"""From stored tokens to topics, against the plain pipeline; and percolation against networkx."""

import resource
import sys
from collections import Counter, defaultdict
from itertools import combinations

import community
import networkx
from scipy import sparse

from benchmarks.common import argument_parser, print_table, timed
from benchmarks.news_months import NewsArticle, read_news, tokens_of
from models_core.text.vocabulary import Vocabulary
from models_core.wordgraph.corpus import build_corpus
from models_core.wordgraph.graph import build_graph
from models_core.wordgraph.percolation import percolate
from models_core.wordgraph.settings import Settings
from models_core.wordgraph.topics import find_topics

ARTICLES = 500
PLAIN_VOCABULARY = 1000
CLIQUE_SIZE = Settings().clique_size
# Makes the pruned graph dense enough that networkx needs ten seconds or more.
DENSE = Settings(key_words=63, neighbours=100)


def plain_pipeline(articles: list[NewsArticle]) -> list[list[str]]:
    """As published: articles in common, python-louvain, and PageRank in each community."""
    documents = [set(article.terms) for article in articles]
    vocabulary = set(Vocabulary.of(documents, limit=PLAIN_VOCABULARY).terms)
    pairs = Counter(
        pair for terms in documents for pair in combinations(sorted(terms & vocabulary), 2)
    )
    graph = networkx.Graph()
    graph.add_weighted_edges_from((*pair, count) for pair, count in pairs.items())
    members = defaultdict(list)
    for word, number in community.best_partition(graph, random_state=0).items():
        members[number].append(word)
    ranks = (networkx.pagerank(graph.subgraph(words)) for words in members.values())
    return [sorted(rank, key=rank.get, reverse=True)[:20] for rank in ranks]


def whole_corpus(news: list[NewsArticle]) -> None:
    found, seconds = timed(lambda: find_topics(tokens_of(news)))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 2**20
    print_table(
        ["Articles in one graph", "Topics", "Seconds", "Peak MB of the process"],
        [[len(news), len(found.topics), seconds, peak]],
    )


def pipelines(articles: list[NewsArticle]) -> None:
    tokens, limited = tokens_of(articles), Settings(max_nodes=PLAIN_VOCABULARY)
    _, plain = timed(lambda: plain_pipeline(articles))
    _, same = timed(lambda: find_topics(tokens, limited))
    _, default = timed(lambda: find_topics(tokens))
    print_table(
        [f"{len(articles)} articles", "Seconds", "Times faster"],
        [
            [f"networkx and python-louvain, {PLAIN_VOCABULARY} words", plain, ""],
            ["Topicsite, as many words", same, f"{plain / same:.0f}"],
            ["Topicsite, all words", default, f"{plain / default:.0f}"],
        ],
    )


def against_networkx(adjacency: sparse.csr_array) -> None:
    graph = networkx.from_scipy_sparse_array(adjacency)
    theirs, slow = timed(lambda: set(networkx.community.k_clique_communities(graph, CLIQUE_SIZE)))
    ours, fast = timed(lambda: percolate(adjacency, CLIQUE_SIZE))
    agree = {frozenset(nodes.tolist()) for nodes in ours} == theirs
    print_table(
        ["Edges", "Communities", "The same", "networkx, s", "Topicsite, s", "Times faster"],
        [[graph.number_of_edges(), len(ours), agree, slow, fast, f"{slow / fast:.0f}"]],
    )


def percolated_topics(articles: list[NewsArticle]) -> None:
    found, seconds = timed(lambda: find_topics(tokens_of(articles), Settings(method="cpm")))
    result = f"{len(found.topics)} topics in {seconds:.2f} s"
    title = f"Percolation of all words, k = {CLIQUE_SIZE}: {result}"
    print_table([title], ([", ".join(topic.phrases[:7])] for topic in found.topics[:12]))


def main() -> None:
    news = read_news(argument_parser(__doc__).parse_args().data)
    january = [article for article in news if article.day.year == 2020][:ARTICLES]
    whole_corpus(news)  # First, so that the peak of memory is its own.
    pipelines(january)
    against_networkx(build_graph(build_corpus(tokens_of(january)), DENSE)[0].adjacency)
    percolated_topics(january)


if __name__ == "__main__":
    main()
