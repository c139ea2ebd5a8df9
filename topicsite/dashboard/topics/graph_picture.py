"""The part of a word graph that fits on a page: the leading words of its largest topics."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from topicsite.analysis.models.topics import ArticleTopic
from topicsite.analysis.topics.live import LiveTopics
from topicsite.support.bulk import batched
from topicsite.support.tables import Row

MOST_TOPICS, WORDS_A_TOPIC, EDGES_A_WORD = 24, 12, 3
COLUMNS = ["topic", "topic_articles", "word", "term", "pagerank"]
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
    x: int = 0
    y: int = 0


class Link(NamedTuple):
    first: int
    second: int
    weight: float
    start: Word
    end: Word


class Picture(NamedTuple):
    words: list[Word]
    links: list[Link]
    width: int
    height: int

    @property
    def topic_count(self) -> int:
        return len({word.topic for word in self.words})

    def rows(self) -> Iterator[Row]:
        return ({column: getattr(word, column) for column in COLUMNS} for word in self.words)

    def graphml(self) -> str:
        from models_core.wordgraph.drawing import to_graphml

        nodes = ({"label": row["word"], **row} for row in self.rows())
        return to_graphml(nodes, (link[:3] for link in self.links))


def draw(live: LiveTopics) -> Picture:
    """A word of two overlapping topics is drawn in each."""
    from models_core.wordgraph.drawing import lay_out
    from models_core.wordgraph.edges import best_in_each_row

    topics, main = live.found.topics[:MOST_TOPICS], live.found.assignments
    if not topics:
        return Picture([], [], 0, 0)
    colours, most_articles = _colours(live), max(1, int((main == 0).sum()))
    words, nodes = [], []
    for number, topic in enumerate(topics):
        articles = int((main == number).sum())
        largest = _SMALLEST_LEADING_TYPE + _TYPE_RANGE * (articles / most_articles) ** 0.5
        for place, rank in enumerate(topic.ranks[:WORDS_A_TOPIC].tolist()):
            size = max(_SMALLEST_TYPE, round(largest * (rank / topic.ranks[0]) ** 0.35))
            written, term = topic.words[place], topic.terms[place]
            words.append(Word(number + 1, articles, written, term, rank, colours[number], size))
            nodes.append(topic.nodes[place])

    adjacency = live.found.graph.adjacency[nodes][:, nodes]
    boxes = [((len(w.word) * _LETTER_WIDTH + _DOT_WIDTH) * w.size, 1.3 * w.size) for w in words]
    places, width, height = lay_out(adjacency, [word.topic - 1 for word in words], boxes)
    words = [word._replace(x=x, y=y) for word, (x, y) in zip(words, places, strict=True)]

    all_links = adjacency.tocoo()
    row, column, weights = all_links.row, all_links.col, all_links.data
    strongest = {
        (int(min(row[at], column[at])), int(max(row[at], column[at]))): float(weights[at])
        for at in best_in_each_row(row, column, weights, EDGES_A_WORD)
    }
    links = [
        Link(first, second, weight, words[first], words[second])
        for (first, second), weight in sorted(strongest.items())
    ]
    return Picture(words, links, width, height)


def whole_graphml(live: LiveTopics) -> str:
    from models_core.wordgraph.drawing import topics_graphml

    return topics_graphml(live.found)


def _colours(live: LiveTopics) -> list[int]:
    """For each topic, the colour that most of its articles' lasting topics have."""
    colour_of: dict[int, int] = {}
    for batch in batched(live.article_ids):
        lasting = ArticleTopic.objects.filter(pk__in=batch, topic__isnull=False)
        colour_of.update(lasting.values_list("pk", "topic__colour"))
    votes = [Counter({number: 0}) for number in range(len(live.found.topics))]
    for pk, number in zip(live.article_ids, live.found.assignments, strict=True):
        if number >= 0 and pk in colour_of:
            votes[number][colour_of[pk]] += 1
    return [vote.most_common(1)[0][0] for vote in votes]
