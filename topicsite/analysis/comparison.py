"""The stored results behind a comparison of outlets."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count

from models_core.comparison import FEWEST_ARTICLES, TOPIC_WORDS, coverage_similarities, unpack_mixes
from models_core.wordgraph.settings import Settings
from topicsite.analysis.results import stored_result
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.word_graphs import fit_graph, topics_version

MOST_OUTLETS = 30


class OutletSize(NamedTuple):
    id: int
    name: str
    articles: int


class Score(NamedTuple):
    first: int
    second: int
    value: float | None = None
    """None where there is not enough to compare."""
    low: float | None = None
    high: float | None = None


class OwnTopic(NamedTuple):
    """A topic of one outlet's own word graph."""

    terms: list[str]
    words: list[str]
    phrases: list[str]
    article_ids: list[int]


def outlet_sizes(scope: Scope) -> list[OutletSize]:
    """By their analysed articles, the largest first."""
    sizes = dict(scope.analysed_articles().values_list("outlet").annotate(Count("pk")))
    outlets = (OutletSize(o.pk, o.name, sizes.get(o.pk, 0)) for o in scope.covered_outlets())
    return sorted(outlets, key=lambda outlet: (-outlet.articles, outlet.name))


def _comparable(scope: Scope) -> list[int]:
    return [o.id for o in outlet_sizes(scope) if o.articles >= FEWEST_ARTICLES][:MOST_OUTLETS]


@stored_result("Comparing the outlets", lambda scope: (topics_version(scope), _comparable(scope)))
def coverage_scores(scope: Scope) -> list[Score]:
    """For each pair of the largest outlets."""
    ids = _comparable(scope)
    articles = scope.analysed_articles().filter(outlet__in=ids).order_by("pk")
    rows = list(articles.values_list("outlet", "main_topic__mix"))
    shares = unpack_mixes(mix for _, mix in rows)
    positions = defaultdict(list)
    for position, (outlet_id, _) in enumerate(rows):
        positions[outlet_id].append(position)
    estimates = coverage_similarities([shares[positions[pk]] for pk in ids])
    return [Score(ids[a], ids[b], *estimate or ()) for (a, b), estimate in estimates.items()]


@stored_result("Finding each outlet’s own topics", topics_version)
def own_topics(scope: Scope, settings: Settings) -> list[OwnTopic]:
    article_ids, fitted = fit_graph(scope, settings)
    main = fitted.assignments.tolist()
    return [
        OwnTopic(
            topic.terms[:TOPIC_WORDS],
            topic.words[:TOPIC_WORDS],
            topic.phrases,
            [pk for pk, its_topic in zip(article_ids, main, strict=True) if its_topic == number],
        )
        for number, topic in enumerate(fitted.topics)
    ]
