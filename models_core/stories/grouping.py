"""From articles to stories: score pairs, cluster them, and match clusters to earlier stories."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from models_core.stories.features import Articles, PairFeatures, pair_features
from models_core.stories.index import TfidfIndex

# A logistic model of "same event" on the pair features, then its intercept.
# `python -m benchmarks.stories DATA` fits it again and prints it.
COEFFICIENTS = (12.62, 0.82, 3.57, -2.91, -8.28)

# The mean probability that joins two groups. It is low because a story's loosest pairs count too.
THRESHOLD = 0.3

# An article is compared with only so many others, so in a large story most pairs never are. Those
# are left out of the mean, or the story would fall into pieces. But two groups are held to have
# at least this share of their pairs, so that one stray link cannot join them.
_LEAST_COMPARED = 0.5
_MOST_PARTNERS = 20

Link = tuple[float, int]  # the sum of the strengths between two groups, and how many there are


class Group(NamedTuple):
    members: list[int]  # positions in the articles, rising
    typical: int  # the one most like the rest


def find_stories(articles: Articles, index: TfidfIndex | None = None) -> list[Group]:
    """The groups of two or more articles on one event. `index` is that of `articles.terms`."""
    if len(articles.terms) < 2:
        return []
    pairs = pair_features(articles, index or TfidfIndex(articles.terms))
    probabilities = expit(pairs.features @ COEFFICIENTS[:-1] + COEFFICIENTS[-1])
    return group_by_probability(len(articles.terms), pairs, probabilities)


def group_by_probability(size: int, pairs: PairFeatures, probabilities: np.ndarray) -> list[Group]:
    groups = average_link(size, pairs.first, pairs.second, probabilities, THRESHOLD)
    story = labels_of(size, groups)
    inside = probabilities * (story[pairs.first] == story[pairs.second])
    support = np.bincount(pairs.first, inside, size) + np.bincount(pairs.second, inside, size)
    return [Group(members, members[support[members].argmax()]) for members in groups]


def labels_of(size: int, groups: list[list[int]]) -> np.ndarray:
    """For each article, the position of the first in its group, or its own."""
    labels = np.arange(size)
    for members in groups:
        labels[members] = members[0]
    return labels


def average_link(
    size: int, first: np.ndarray, second: np.ndarray, strengths: np.ndarray, threshold: float
) -> list[list[int]]:
    """Average linkage on a sparse graph, cut at `threshold`. Groups of one are left out."""
    members = {node: [node] for node in range(size)}
    links: dict[int, dict[int, Link]] = defaultdict(dict)
    queue: list[tuple[float, int, int]] = []

    def link(one: int, other: int, total: float, count: int = 1) -> None:
        links[one][other] = links[other][one] = total, count
        if total >= threshold * count:
            smaller, larger = sorted((len(members[one]), len(members[other])))
            mean = total / max(count, _LEAST_COMPARED * smaller * min(larger, _MOST_PARTNERS))
            if mean >= threshold:
                heapq.heappush(queue, (-mean, one, other))

    # An article without one strong link can join nothing.
    can_join = np.zeros(size, bool)
    can_join[first[strengths >= threshold]] = can_join[second[strengths >= threshold]] = True
    kept = can_join[first] & can_join[second]
    for edge in zip(*(part[kept].tolist() for part in (first, second, strengths)), strict=True):
        link(*edge)

    merged = size
    while queue:
        _, one, other = heapq.heappop(queue)
        if one not in members or other not in members:
            continue
        members[merged] = members.pop(one) + members.pop(other)
        joined: dict[int, Link] = {}
        for part in (one, other):
            for neighbour, (total, count) in links.pop(part).items():
                del links[neighbour][part]
                if neighbour in members:
                    earlier_total, earlier_count = joined.get(neighbour, (0.0, 0))
                    joined[neighbour] = earlier_total + total, earlier_count + count
        for neighbour, (total, count) in joined.items():
            link(neighbour, merged, total, count)
        merged += 1
    return sorted(sorted(group) for group in members.values() if len(group) > 1)


def match_story_ids(
    groups: Sequence[Sequence[int]], earlier: Mapping[int, int]
) -> list[int | None]:
    """For each group of articles, the id of the story that it continues, or None if it is new.

    `earlier` maps articles to their stories. When a story splits, the larger part keeps its id;
    when two merge, the one that brings more articles does, and of equals the older.
    """
    shared = Counter(
        (earlier[article], number)
        for number, group in enumerate(groups)
        for article in group
        if article in earlier
    )
    stories: list[int | None] = [None] * len(groups)
    taken = set()
    for story, number in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if story not in taken and stories[number] is None:
            stories[number] = story
            taken.add(story)
    return stories
