"""Weighted clique percolation (Palla et al. 2005; Farkas et al. 2007), with a limit on its work.

Sets of nodes and of cliques are Python integers used as bit sets, so that one `&` tests thousands
of members.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
from scipy import sparse

# In steps of about one operation on a short bit set: several seconds of one core.
WORK_LIMIT = 20_000_000
_BITS_IN_A_STEP = 4096

Clique = tuple[int, ...]


class WorkLimitReached(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "Clique percolation reached its work limit, because the graph has too many cliques: "
            "use association weights, fewer words or fewer articles."
        )


class _Budget:
    def __init__(self, steps: float) -> None:
        self.left = steps

    def spend(self, operations: int, bits: int = 0) -> None:
        self.left -= operations * (1 + bits / _BITS_IN_A_STEP)
        if self.left < 0:
            raise WorkLimitReached


def percolate(
    adjacency: sparse.csr_array, k: int, intensity: float = 0, work_limit: float = WORK_LIMIT
) -> list[np.ndarray]:
    """Communities, which may overlap: chains of cliques that share k - 1 nodes with the next.

    Only maximal cliques count, of k or more nodes, whose weights have a geometric mean of at least
    `intensity`.
    """
    budget = _Budget(work_limit)
    cliques = list(_maximal_cliques(adjacency, k, budget))
    if intensity > 0:
        weight = dict(sparse.triu(adjacency, k=1).todok().items())
        budget.spend(sum(len(clique) ** 2 for clique in cliques))
        cliques = [clique for clique in cliques if _is_intense(clique, weight, intensity)]
    return [np.array(sorted(nodes)) for nodes in _chains(cliques, k, budget)]


def _is_intense(clique: Clique, weight: dict[tuple[int, ...], float], intensity: float) -> bool:
    logs = [math.log(weight[pair]) for pair in combinations(sorted(clique), 2)]
    return sum(logs) / len(logs) >= math.log(intensity) - 1e-9  # Equal to it but for rounding.


def _maximal_cliques(adjacency: sparse.csr_array, k: int, budget: _Budget) -> Iterator[Clique]:
    """Bron and Kerbosch's search with a pivot, leaving branches that cannot reach k nodes."""
    size = adjacency.shape[0]
    budget.spend(adjacency.nnz, size)
    neighbours = [
        sum(1 << other for other in adjacency.indices[start:stop].tolist()) & ~(1 << node)
        for node, (start, stop) in enumerate(pairwise(adjacency.indptr))
    ]
    branches: list[tuple[Clique, int, int]] = [((), (1 << size) - 1, 0)]
    while branches:
        clique, candidates, tried = branches.pop()
        if not candidates:
            if not tried:
                budget.spend(len(clique))
                yield clique
            continue
        possible = list(_members(candidates | tried))
        budget.spend(10 + 3 * len(possible), size)
        pivot = max(possible, key=lambda node: (candidates & neighbours[node]).bit_count())
        for node in _members(candidates & ~neighbours[pivot]):
            remaining = candidates & neighbours[node]
            if len(clique) + 1 + remaining.bit_count() >= k:
                branches.append(((*clique, node), remaining, tried & neighbours[node]))
            candidates ^= 1 << node
            tried |= 1 << node


def _chains(cliques: list[Clique], k: int, budget: _Budget) -> Iterator[set[int]]:
    """The nodes of each set of connected cliques, found without listing which pairs overlap."""
    budget.spend(sum(map(len, cliques)), len(cliques))
    holding: dict[int, int] = defaultdict(int)
    for number, clique in enumerate(cliques):
        for node in clique:
            holding[node] |= 1 << number

    unreached = (1 << len(cliques)) - 1
    while unreached:
        frontier = [unreached.bit_length() - 1]
        unreached ^= 1 << frontier[0]
        nodes: set[int] = set()
        while frontier:
            clique = cliques[frontier.pop()]
            nodes.update(clique)
            # sharing[n]: the unreached cliques that hold n or more of the nodes seen so far.
            sharing = [unreached] + [0] * (k - 1)
            for seen, node in enumerate(clique, 1):
                for shared in range(min(seen, k - 1), max(0, k - 2 - len(clique) + seen), -1):
                    sharing[shared] |= sharing[shared - 1] & holding[node]
            budget.spend((k - 1) * (len(clique) - k + 2), unreached.bit_length())
            frontier.extend(_members(sharing[-1]))
            unreached ^= sharing[-1]
        yield nodes


def _members(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest
