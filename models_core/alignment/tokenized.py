"""Texts as words and weighted terms, and an index over them."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from models_core.text.frequency import general_idf
from models_core.text.tokens import term, words

# What a comment says after some 1,500 words does not change what it is about.
LONGEST_TEXT = 10_000


class Tokenized(NamedTuple):
    text: str
    words: list[str]
    """Lower-case, stop words included."""
    terms: dict[str, float]
    """Each distinct term with its IDF, in order of appearance."""
    idfs: np.ndarray

    @classmethod
    def of(cls, text: str, language: str) -> Self:
        text = text[:LONGEST_TEXT]
        written = words(text)
        lemmas = filter(None, (term(word, language) for word in written))
        terms = {lemma: general_idf(lemma, language) for lemma in lemmas}
        return cls(
            text,
            normalized_words(written),
            terms,
            np.fromiter(terms.values(), np.float32, len(terms)),
        )

    def norm(self) -> float:
        return math.hypot(*self.terms.values())


def normalized_words(written: Iterable[str]) -> list[str]:
    """Words without the differences that copying and pasting brings."""
    return " ".join(written).lower().replace("’", "'").split()


class InvertedIndex:
    """Which texts contain a key (a term, or an n-gram)."""

    def __init__(self, texts: Sequence[Iterable[Hashable]]) -> None:
        self.size = len(texts)
        postings = defaultdict(list)
        for number, keys in enumerate(texts):
            for key in set(keys):
                postings[key].append(number)
        self._postings = dict(postings)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._postings

    def incidence(self, keys: Sequence[Hashable]) -> np.ndarray:
        """One where the text holds the key: float32 (keys, texts)."""
        table = np.zeros((len(keys), self.size), np.float32)
        cells = [
            row * self.size + text
            for row, key in enumerate(keys)
            for text in self._postings.get(key, ())
        ]
        table.put(cells, 1)
        return table
