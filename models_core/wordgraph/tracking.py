"""Profiles of topics: to assign articles by, and to recognise a topic after new articles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from models_core.text.tfidf import unit_rows
from models_core.wordgraph.graph import Vectors, WordGraph
from models_core.wordgraph.topics import Topics

Profile = dict[str, float]
"""The leading terms of a topic's articles, each with a weight, the weightiest first."""

_SIGNATURE_WORDS = 200

# Lower takes unrelated topics for one, such as prisons and the military.
_LEAST_COSINE = 0.33


def profiles_of(
    vectors: Vectors | WordGraph, groups: np.ndarray, count: int, size: int
) -> list[Profile]:
    """For each of `count` groups, its articles' summed TF-IDF. `groups` is -1 for none."""
    member = np.flatnonzero(groups >= 0)
    entries = np.ones(len(member), np.float32), (groups[member], member)
    mass = sparse.csr_array(entries, shape=(count, len(groups))) @ vectors.tfidf
    profiles = []
    for start, end in zip(mass.indptr, mass.indptr[1:], strict=False):
        columns, weights = mass.indices[start:end], mass.data[start:end]
        leading = np.lexsort((columns, -weights))[:size]
        profiles.append({vectors.terms[columns[n]]: round(float(weights[n]), 3) for n in leading})
    return profiles


def signatures_of(found: Topics) -> list[Profile]:
    """For each topic. Its articles' words change less between runs than its community does."""
    profiles = profiles_of(found.graph, found.assignments, len(found.topics), _SIGNATURE_WORDS)
    # Roots, so that one leading word such as "police" cannot make two topics one.
    return [{term: round(mass**0.5, 3) for term, mass in each.items()} for each in profiles]


def summed(profiles: Iterable[Mapping[str, float]], size: int | None) -> Profile:
    total: Counter[str] = Counter()
    for profile in profiles:
        total.update(profile)
    return {term: round(weight, 4) for term, weight in total.most_common(size)}


def cosines(these: Sequence[Profile], those: Sequence[Profile]) -> np.ndarray:
    """(these, those): from 0 without a shared word to 1."""
    unit, _ = _unit_vectors([*these, *those])
    return (unit[: len(these)] @ unit[len(these) :].T).toarray()


def article_cosines(vectors: Vectors, profiles: Sequence[Profile]) -> np.ndarray:
    """(articles, profiles)"""
    unit, columns = _unit_vectors(profiles)
    theirs = [number for number, term in enumerate(vectors.terms) if term in columns]
    ours = [columns[vectors.terms[number]] for number in theirs]
    return (vectors.tfidf[:, theirs] @ unit[:, ours].T).toarray()


def _unit_vectors(profiles: Sequence[Profile]) -> tuple[sparse.csr_array, dict[str, int]]:
    columns: dict[str, int] = defaultdict(count().__next__)
    entries = (
        np.array([weight for each in profiles for weight in each.values()], np.float32),
        np.array([columns[term] for each in profiles for term in each], np.int32),
        np.cumsum([0, *map(len, profiles)]),
    )
    return unit_rows(sparse.csr_array(entries, shape=(len(profiles), len(columns)))), columns


def recognise(found: Sequence[Profile], known: Sequence[Profile]) -> dict[int, int]:
    """Positions in `found`, with those of the same topics in `known`: one to one, likest first."""
    alike = cosines(found, known)
    pairs = np.argwhere(alike >= _LEAST_COSINE)
    same: dict[int, int] = {}
    for new, old in pairs[np.argsort(-alike[*pairs.T], kind="stable")].tolist():
        if new not in same and old not in same.values():
            same[new] = old
    return same
