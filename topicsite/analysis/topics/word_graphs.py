"""The word graph of any articles with any settings, and the part of it that fits on a page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from django.db.models import Count, F, Max, Sum

from models_core.wordgraph.settings import Settings
from topicsite.analysis.features import load_tokens
from topicsite.analysis.models.topics import ArticleTopic, TopicPeriod
from topicsite.analysis.results import stored_result
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.labels import stop_words
from topicsite.support.bulk import batched, evenly
from topicsite.support.errors import UserError

if TYPE_CHECKING:
    from models_core.wordgraph.topics import Topics

MOST_ARTICLES, MOST_ARTICLES_ANONYMOUS = 12_000, 2_000
MOST_TOPICS, WORDS_A_TOPIC, EDGES_A_WORD = 24, 12, 3
WORD_COLUMNS = ["topic", "topic_articles", "word", "term", "pagerank"]
_SMALLEST_TYPE, _SMALLEST_LEADING_TYPE, _TYPE_RANGE = 12, 14, 12
_LETTER_WIDTH, _DOT_WIDTH = 0.54, 1.1  # In parts of the type size.


class Word(NamedTuple):
    topic: int
    topic_articles: int
    word: str
    term: str
    pagerank: float
    colour: int
    size: int
    uses: str  # a bit for each article of the drawing, in hexadecimal
    x: int = 0
    y: int = 0

    def row(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in WORD_COLUMNS}


class Drawing(NamedTuple):
    words: list[Word]
    links: list[tuple[int, int, float]]  # two positions in `words`, and a weight
    width: int = 0
    height: int = 0
    graphml: str = ""
    totals: dict[str, int] | None = None  # of the whole graph
    article_ids: Sequence[int] = ()

    def articles_with(self, word: Word) -> list[int]:
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(word.uses), np.uint8))
        return [self.article_ids[row] for row in np.flatnonzero(bits).tolist()]


def topics_version(scope: Scope, *_: object) -> object:
    """Changes with the scope's articles, the topics of its days, and the stop words."""
    periods = TopicPeriod.objects.filter(
        last_day__gte=scope.start or date.min, first_day__lte=scope.end or date.max
    )
    members = scope.analysed_articles().aggregate(Count("pk"), ids=Sum(F("pk") * F("outlet")))
    return members, periods.aggregate(Count("pk"), Max("found")), stop_words()


def check_not_empty(scope: Scope) -> None:
    if not scope.analysed_articles().exists():
        raise UserError("There are no analysed articles for these outlets and days.")


def fit_graph(
    scope: Scope, settings: Settings, sample: int | None = None
) -> tuple[list[int], "Topics"]:
    """The ids of the analysed articles, and their topics without the site's stop words.

    With `sample`, of at most that many articles, spread evenly over the days.
    """
    from models_core.wordgraph.percolation import WorkLimitReached
    from models_core.wordgraph.topics import find_topics

    check_not_empty(scope)
    ordered = scope.analysed_articles().order_by("day", "pk").values_list("pk", flat=True)
    ids = evenly(list(ordered), sample) if sample else list(ordered)
    if len(ids) > MOST_ARTICLES:
        raise UserError(
            f"A word graph takes at most {MOST_ARTICLES:,} articles, and these are "
            f"{len(ids):,}: choose fewer days or outlets."
        )
    articles, settings = load_tokens(ids), replace(settings, stop_words=stop_words())
    try:
        return list(articles), find_topics(list(articles.values()), settings)
    except WorkLimitReached as error:
        raise UserError(str(error)) from error


@stored_result("Writing the whole word graph", topics_version)
def whole_graphml(scope: Scope, settings: Settings) -> str:
    from models_core.wordgraph.drawing import topics_graphml

    return topics_graphml(fit_graph(scope, settings, MOST_ARTICLES)[1])


@stored_result("Linking the words", topics_version, version=2)
def graph_drawing(scope: Scope, settings: Settings, most_articles: int) -> Drawing:
    """The leading words of the largest topics. A word of two overlapping topics is in each."""
    from models_core.wordgraph.drawing import lay_out, to_graphml
    from models_core.wordgraph.edges import best_in_each_row

    article_ids, fitted = fit_graph(scope, settings, most_articles)
    if not fitted.topics:
        return Drawing([], [])
    words, nodes = _leading_words(article_ids, fitted)
    adjacency = fitted.graph.adjacency[nodes][:, nodes]
    boxes = [((len(w.word) * _LETTER_WIDTH + _DOT_WIDTH) * w.size, 1.3 * w.size) for w in words]
    places, width, height = lay_out(adjacency, [word.topic - 1 for word in words], boxes)
    words = [word._replace(x=x, y=y) for word, (x, y) in zip(words, places, strict=True)]

    edges = adjacency.tocoo()
    strongest = {
        (int(min(ends := (edges.row[at], edges.col[at]))), int(max(ends))): float(edges.data[at])
        for at in best_in_each_row(edges.row, edges.col, edges.data, EDGES_A_WORD)
    }
    links = [(*ends, weight) for ends, weight in sorted(strongest.items())]
    graphml = to_graphml(({"label": word.word, **word.row()} for word in words), links)
    totals = {"articles": len(article_ids), "topics": len(fitted.topics)}
    totals["of_articles"] = scope.analysed_articles().count()
    totals |= {"words": len(fitted.graph.terms), "links": fitted.graph.adjacency.nnz // 2}
    return Drawing(words, links, width, height, graphml, totals, article_ids)


def _leading_words(article_ids: list[int], fitted: "Topics") -> tuple[list[Word], list[int]]:
    """The words to draw, and their nodes in the graph."""
    colour_of: dict[int, int] = {}
    for batch in batched(article_ids):
        in_a_topic = ArticleTopic.objects.filter(pk__in=batch, topic__isnull=False)
        colour_of.update(in_a_topic.values_list("pk", "topic__colour"))
    graph, main = fitted.graph, fitted.assignments
    tfidf, most_articles = graph.tfidf.tocsc(), max(1, int((main == 0).sum()))
    words, nodes = [], []
    for number, topic in enumerate(fitted.topics[:MOST_TOPICS]):
        members = [article_ids[row] for row in (main == number).nonzero()[0]]
        # The colour that most of its articles' lasting topics have.
        votes = Counter(colour_of[pk] for pk in members if pk in colour_of)
        colour = max(votes, key=votes.__getitem__, default=number)
        largest = _SMALLEST_LEADING_TYPE + _TYPE_RANGE * (len(members) / most_articles) ** 0.5
        for place, rank in enumerate(topic.ranks[:WORDS_A_TOPIC].tolist()):
            size = max(_SMALLEST_TYPE, round(largest * (rank / topic.ranks[0]) ** 0.35))
            written, term = topic.words[place], topic.terms[place]
            weight = tfidf[:, [n for n, each in enumerate(graph.terms) if each == term]].sum(axis=1)
            uses = np.packbits(weight > 0).tobytes().hex()
            words.append(Word(number + 1, len(members), written, term, rank, colour, size, uses))
            nodes.append(topic.nodes[place])
    return words, nodes
