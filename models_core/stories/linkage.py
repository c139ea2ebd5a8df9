"""Average-link clustering on a sparse graph."""

import heapq
from collections import defaultdict

import numpy as np

# An article is compared with only so many others, so in a large story most pairs never are. Those
# are left out of the mean, or the story would fall into pieces. But two groups are held to have
# at least this share of their pairs, so that one stray link cannot join them.
_LEAST_COMPARED = 0.5
_MOST_PARTNERS = 20

Link = tuple[float, int]  # the sum of the strengths between two groups, and how many there are


def average_link(
    size: int, first: np.ndarray, second: np.ndarray, strengths: np.ndarray, threshold: float
) -> list[list[int]]:
    """Merge the closest groups while their mean link reaches `threshold`; give those of two up."""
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
