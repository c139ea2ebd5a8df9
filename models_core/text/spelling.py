"""The spelling in which a term is shown: "Iran" or "tariffs", for the lemma "iran" or "tariff"."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Term = TypeVar("Term", bound=Hashable)

_POSSESSIVES = ("'s", "’s", "'S", "’S")


def without_possessive(word: str) -> str:
    return word[:-2] if word.endswith(_POSSESSIVES) else word


def display_spellings(uses: Iterable[tuple[Term, str, float]]) -> dict[Term, str]:
    """Each term's commonest spelling, from its uses as (term, spelling, weight).

    Give less weight to a use whose capitals say little, as in a headline or at the start of a
    sentence. Of spellings with equal weight, the first is taken.
    """
    totals: dict[Term, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for term, written, weight in uses:
        totals[term][without_possessive(written)] += weight
    return {term: max(weights, key=weights.__getitem__) for term, weights in totals.items()}
