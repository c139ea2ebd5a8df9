"""Whether topics last as days arrive, and whether an outlet is most like itself."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from statistics import median
from typing import Any

import numpy as np

from benchmarks.common import argument_parser, print_table
from benchmarks.news_months import NewsArticle, of_month, read_news, tokens_of
from models_core.comparison import TOPIC_WORDS, coverage_similarities, leading_mix, s_similarity
from models_core.wordgraph.corpus import split_into_periods
from models_core.wordgraph.subjects import NO_EMBEDDING, Baseline, find_subjects, weigh_periods
from models_core.wordgraph.topics import Topics, find_topics
from models_core.wordgraph.tracking import recognise, signatures_of

MONTHS = ("2020-01", "2019-11", "2020-04")
ADDED_DAYS = 6
KEPT_WORDS = 20
FEWEST_ARTICLES = 100
SPLITS = 20

Similarities = Callable[[list[np.ndarray]], dict[tuple[int, int], Any]]


def kept(before: Topics, after: Topics) -> int:
    """Topics that are recognised again, and still have half of their 20 leading words."""
    count = 0
    for new, old in recognise(signatures_of(after), signatures_of(before)).items():
        words = before.topics[old].terms[:KEPT_WORDS]
        count += len(set(words) & set(after.topics[new].terms[:KEPT_WORDS])) >= len(words) / 2
    return count


def day_by_day(month: str, articles: list[NewsArticle]) -> Iterator[list]:
    """Each of the month's last days is added in turn."""
    days = sorted({article.day for article in articles})[-ADDED_DAYS - 1 :]
    for name, remembers in (("As the site runs", True), ("Each run from nothing", False)):
        found: Topics | None = None
        counts = []
        for day in days:
            earlier = [topic.terms for topic in found.topics] if found and remembers else []
            so_far = tokens_of([article for article in articles if article.day <= day])
            before, found = found, find_topics(so_far, earlier=earlier)
            if before:
                counts.append((kept(before, found), len(before.topics)))
        same, total = np.sum(counts, axis=0)
        worst = min(some / of for some, of in counts)
        yield [month, name, f"{same} of {total}", float(same / total), worst]


def mixes_of(news: list[NewsArticle]) -> np.ndarray:
    """(articles, lasting topics), as the site's analysis finds them without the encoder."""
    graphs = [
        find_topics(tokens_of([each for each in news if days[0] <= each.day <= days[-1]]))
        for days in split_into_periods(Counter(article.day for article in news))
    ]
    embeddings = [[NO_EMBEDDING] * len(graph.cosines) for graph in graphs]
    weighed = weigh_periods([graph.vectors for graph in graphs], embeddings, Baseline())
    cosines = np.vstack(find_subjects(graphs, [period for period, _ in weighed], []).fits)
    topics, shares = leading_mix(cosines)
    mixes = np.zeros((len(news), topics.max() + 1))
    np.put_along_axis(mixes, topics, shares, axis=1)
    return mixes


def halves_agree(outlets: list[np.ndarray], similarities: Similarities, seed: int) -> float:
    """The share of outlets whose halves are more alike than either is to the median other."""
    random = np.random.default_rng(seed)
    halves = [half for rows in outlets for half in np.array_split(random.permutation(rows), 2)]
    alike = similarities(halves + outlets)
    return sum(
        all(
            alike[2 * own, 2 * own + 1]
            > median(alike[half, len(halves) + n] for n in range(len(outlets)) if n != own)
            for half in (2 * own, 2 * own + 1)
        )
        for own in range(len(outlets))
    ) / len(outlets)


def split_halves(news: list[NewsArticle], with_s_score: bool) -> Iterator[list]:
    by_outlet = defaultdict(list)
    for position, article in enumerate(news):
        by_outlet[article.tokenized.outlet].append(position)
    outlets = [np.array(rows) for rows in by_outlet.values() if len(rows) >= FEWEST_ARTICLES]
    mixes = mixes_of(news)

    def by_coverage(groups: list[np.ndarray]) -> dict[tuple[int, int], Any]:
        found = coverage_similarities([mixes[rows] for rows in groups])
        return {pair: estimate and estimate.value for pair, estimate in found.items()}

    def by_s_score(groups: list[np.ndarray]) -> dict[tuple[int, int], Any]:
        found = (find_topics(tokens_of([news[row] for row in rows])) for rows in groups)
        words = [[topic.terms[:TOPIC_WORDS] for topic in each.topics] for each in found]
        pairs = combinations(range(len(groups)), 2)
        return {(a, b): s_similarity(words[a], words[b]) for a, b in pairs}

    measures: list[tuple[str, Similarities, int]] = [("Shares of coverage", by_coverage, SPLITS)]
    if with_s_score:
        measures.append(("S score", by_s_score, 1))
    for name, similarities, splits in measures:
        shares = [halves_agree(outlets, similarities, seed) for seed in range(splits)]
        yield [name, len(outlets), splits, float(np.mean(shares)), min(shares)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--s-score", action="store_true", help="split outlets by the S score too")
    arguments = parser.parse_args()
    news = read_news(arguments.data)
    print_table(
        ["Month", "Runs", "Topics kept", "Share", "On the worst day"],
        (row for month in MONTHS for row in day_by_day(month, of_month(news, month))),
    )
    print_table(
        ["Measure", "Outlets", "Random splits", "Halves more alike", "In the worst split"],
        split_halves(news, arguments.s_score),
    )


if __name__ == "__main__":
    main()
