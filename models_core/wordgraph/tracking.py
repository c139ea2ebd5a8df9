"""Recognising a topic again: after new articles, and from one period to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from models_core.text.tfidf import unit_rows
from models_core.wordgraph.topics import Topics

Signature = Mapping[str, float]
"""The leading terms of a topic's articles, each with a weight."""

_SIGNATURE_WORDS = 200

# Lower joins unrelated subjects from month to month, such as prisons and the military.
_LEAST_COSINE = 0.33


def signatures_of(found: Topics) -> list[dict[str, float]]:
    """For each topic. Its articles' words change less between months than its community does."""
    main, signatures = found.assignments, []
    for number in range(len(found.topics)):
        mass = found.graph.tfidf[np.flatnonzero(main == number)].sum(axis=0)
        # Roots, so that one leading word such as "police" cannot make two subjects one.
        weights = np.sqrt(mass).round(3)
        leading = np.argsort(-mass, kind="stable")[:_SIGNATURE_WORDS]
        signatures.append({found.graph.terms[n]: float(weights[n]) for n in leading if weights[n]})
    return signatures


def _cosines(these: Sequence[Signature], those: Sequence[Signature]) -> np.ndarray:
    """(these, those): the cosine of the weights, from 0 without a shared word to 1."""
    columns: dict[str, int] = defaultdict(count().__next__)
    signatures = [*these, *those]
    weights = sparse.csr_array(
        (
            [weight for each in signatures for weight in each.values()],
            [columns[term] for each in signatures for term in each],
            np.cumsum([0, *map(len, signatures)]),
        ),
        shape=(len(signatures), len(columns)),
    )
    unit = unit_rows(weights)
    return (unit[: len(these)] @ unit[len(these) :].T).toarray()


class TopicTracker:
    """Holds every signature that each topic has had. New topics are numbered -1, -2 and so on."""

    def __init__(self, known: Iterable[tuple[int, Signature]] = ()) -> None:
        self._known = list(known)
        self._new_identities = count(-1, -1)

    def identify(
        self, signatures: Sequence[Signature], predecessors: Sequence[tuple[int, Signature]] = ()
    ) -> list[int]:
        """A different identity for each of one period's topics, which are then remembered.

        `predecessors` are the topics that an earlier run found in mostly the same articles. They
        are matched first, and the closest pairs before the others.
        """
        identities: dict[int, int] = {}
        for known in (predecessors, self._known):
            for _, number, identity in sorted(_candidates(signatures, known), reverse=True):
                if number not in identities and identity not in identities.values():
                    identities[number] = identity
        found = [
            identities[number] if number in identities else next(self._new_identities)
            for number in range(len(signatures))
        ]
        self._known += zip(found, signatures, strict=True)
        return found


def _candidates(
    signatures: Sequence[Signature], known: Sequence[tuple[int, Signature]]
) -> Iterator[tuple[float, int, int]]:
    """(cosine, signature's number, identity) for each pair that is alike enough."""
    if not signatures or not known:
        return
    identities, owner = np.unique([identity for identity, _ in known], return_inverse=True)
    for number, row in enumerate(_cosines(signatures, [signature for _, signature in known])):
        # The mean over a topic's signatures, since the best of them would let it drift.
        mean = np.bincount(owner, row) / np.bincount(owner)
        for match in np.flatnonzero(mean >= _LEAST_COSINE):
            yield float(mean[match]), number, int(identities[match])
