"""How good the word-graph topics of a month are, against LDA and the published raw graph."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.common import argument_parser, print_table
from benchmarks.news_months import NewsArticle, of_month, read_news, tokens_of
from models_core.quality import Reference, npmi
from models_core.wordgraph.percolation import WorkLimitReached
from models_core.wordgraph.settings import EDGES, METHODS, NODES, WEIGHTS, Settings
from models_core.wordgraph.topics import Topics, find_topics

# The graph's weights and resolution were chosen without the last two.
MONTHS = ("2020-01", "2019-11", "2020-04")
TOP_WORDS = 10
SCORES = ["Topics", "NPMI", "NMI", "AMI", "In no topic"]


def scores(articles: list[NewsArticle], topics: Sequence[list[str]], main: np.ndarray) -> list:
    """Articles in no topic count as one more cluster. Phrases count as their words."""
    reference = Reference([article.terms for article in articles])
    words = [list(dict.fromkeys(" ".join(terms).split()))[:TOP_WORDS] for terms in topics]
    answers = [article.answer for article in articles]
    return [
        len(topics),
        float(np.nanmean(npmi(words, reference))) if words else "",
        float(normalized_mutual_info_score(answers, main)),
        float(adjusted_mutual_info_score(answers, main)),
        f"{(main < 0).mean():.0%}",
    ]


def graph_scores(articles: list[NewsArticle], found: Topics) -> list:
    return scores(articles, [topic.terms for topic in found.topics], found.assignments)


def lda_scores(articles: list[NewsArticle], count: int) -> list:
    documents = [article.terms for article in articles]
    dictionary = Dictionary(documents)
    dictionary.filter_extremes(no_below=3, no_above=0.5)
    bags = [dictionary.doc2bow(document) for document in documents]
    model = LdaModel(bags, num_topics=count, id2word=dictionary, passes=10, random_state=0)
    topics = [[word for word, _ in model.show_topic(n, TOP_WORDS)] for n in range(count)]
    return scores(articles, topics, model.inference(bags)[0].argmax(axis=1))


def against_peers(month: str, articles: list[NewsArticle], default: Topics) -> Iterator[list]:
    count = len(default.topics)
    raw = find_topics(tokens_of(articles), Settings(weights="raw", topic_count=count))
    yield [month, "Default", *graph_scores(articles, default)]
    yield [month, "gensim LDA, 10 passes", *lda_scores(articles, count)]
    yield [month, "Raw graph", *graph_scores(articles, raw)]


def combinations(articles: list[NewsArticle]) -> Iterator[list]:
    for nodes, edges, weights, method in product(NODES, EDGES, WEIGHTS, METHODS):
        if weights == "raw" and method == "louvain":
            continue  # Half a minute each on python-louvain.
        try:
            found = find_topics(tokens_of(articles), Settings(nodes, edges, weights, method))
            yield [nodes, edges, weights, method, *graph_scores(articles, found)]
        except WorkLimitReached:
            yield [nodes, edges, weights, method, "work limit", "", "", "", ""]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--combinations", action="store_true", help="score every setting instead")
    arguments = parser.parse_args()
    news = read_news(arguments.data, MONTHS)
    if arguments.combinations:
        header = ["Nodes", "Edges", "Weights", "Method", *SCORES]
        print_table(header, combinations(of_month(news, MONTHS[0])))
        return

    rows: list[list] = []
    for month in MONTHS:
        articles = of_month(news, month)
        found = find_topics(tokens_of(articles))
        print_table(
            ["Articles", f"The largest topics of {month}"],
            (
                [int((found.assignments == number).sum()), ", ".join(topic.phrases[:8])]
                for number, topic in enumerate(found.topics[:15])
            ),
        )
        rows += against_peers(month, articles, found)
    print_table(["Month", "Method", *SCORES], rows)


if __name__ == "__main__":
    main()
