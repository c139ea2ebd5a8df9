"""Recognising a topic again: after new articles, and from one period to the next."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from models_core.wordgraph.topics import Topic

Signature = Mapping[str, float]
"""A topic's terms with their PageRanks."""

LEAST_LIKENESS = 0.3
# Among topics that are alike enough, one that held the same articles a run ago comes first.
_PREDECESSOR_BONUS = 1.0


def signature(topic: Topic) -> dict[str, float]:
    return dict(zip(topic.terms, topic.ranks.round(6).tolist(), strict=True))


def likeness(these: Sequence[Signature], those: Sequence[Signature]) -> np.ndarray:
    """(these, those): the cosine of PageRanks, from 0 without a shared word to 1."""
    columns: dict[str, int] = defaultdict(count().__next__)
    signatures = [*these, *those]
    ranks = sparse.csr_array(
        (
            [rank for each in signatures for rank in each.values()],
            [columns[term] for each in signatures for term in each],
            np.cumsum([0, *map(len, signatures)]),
        ),
        shape=(len(signatures), len(columns)),
    )
    unit = sparse.diags_array(ranks.power(2).sum(axis=1) ** -0.5) @ ranks
    return (unit[: len(these)] @ unit[len(these) :].T).toarray()


class Lineage:
    """Every form that each topic has had. New topics are numbered -1, -2 and so on."""

    def __init__(self, known: Iterable[tuple[int, Signature]] = ()) -> None:
        self._known = list(known)
        self._new_identities = count(-1, -1)

    def identify(
        self, signatures: Sequence[Signature], predecessors: Sequence[tuple[int, Signature]] = ()
    ) -> list[int]:
        """A different identity for each of one period's topics, which are then remembered.

        `predecessors` are the topics that an earlier run found in mostly the same articles.
        """
        matched = self._match(signatures, predecessors)
        identities = [
            matched[number] if number in matched else next(self._new_identities)
            for number in range(len(signatures))
        ]
        self._known += zip(identities, signatures, strict=True)
        return identities

    def _match(
        self, signatures: Sequence[Signature], predecessors: Sequence[tuple[int, Signature]]
    ) -> dict[int, int]:
        forms = [*predecessors, *self._known]
        if not forms or not signatures:
            return {}
        alike = likeness(signatures, [form for _, form in forms])
        alike[alike < LEAST_LIKENESS] = 0
        alike[:, : len(predecessors)] += _PREDECESSOR_BONUS * (alike[:, : len(predecessors)] > 0)

        identities, owner = np.unique([identity for identity, _ in forms], return_inverse=True)
        best = np.zeros((len(identities), len(signatures)))
        np.maximum.at(best, owner, alike.T)
        # The sparse solver takes a zero for no edge, so every pair gets a constant.
        rows, columns = min_weight_full_bipartite_matching(sparse.csr_array(best + 1), True)
        return {
            int(column): int(identities[row])
            for row, column in zip(rows, columns, strict=True)
            if best[row, column]
        }
