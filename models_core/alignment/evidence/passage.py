"""Texts cut into the pieces that get compared."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from models_core.text.frequency import general_idf
from models_core.text.tokens import term, words

# What a comment says after some 1,500 words does not change what it is about.
LONGEST_TEXT = 10_000


class Passage(NamedTuple):
    text: str
    words: list[str]
    """Lower-case, stop words included."""
    terms: dict[str, float]
    """Each distinct term with its rarity, in order of appearance."""
    rarities: np.ndarray

    @classmethod
    def of(cls, text: str, language: str) -> Self:
        text = text[:LONGEST_TEXT]
        written = words(text)
        lemmas = filter(None, (term(word, language) for word in written))
        terms = {lemma: general_idf(lemma, language) for lemma in lemmas}
        return cls(text, plain(written), terms, np.fromiter(terms.values(), np.float32, len(terms)))

    def norm(self) -> float:
        return math.hypot(*self.terms.values())


def plain(written: Iterable[str]) -> list[str]:
    """Words without the differences that copying and pasting brings."""
    return " ".join(written).lower().replace("’", "'").split()


class Index:
    """Which of some texts hold a key (a term, or a run of words)."""

    def __init__(self, texts: Sequence[Iterable[Hashable]]) -> None:
        self.size = len(texts)
        holders = defaultdict(list)
        for number, keys in enumerate(texts):
            for key in keys:
                holders[key].append(number)
        self._holders = dict(holders)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._holders

    def holding(self, keys: Sequence[Hashable]) -> np.ndarray:
        """One where the text holds the key: float32 (keys, texts)."""
        table = np.zeros((len(keys), self.size), np.float32)
        cells = [
            row * self.size + text
            for row, key in enumerate(keys)
            for text in self._holders.get(key, ())
        ]
        table.put(cells, 1)
        return table


class Findings(NamedTuple):
    """Named measurements of one comment."""

    by_sentence: dict[str, np.ndarray]  # each (sentences,)
    overall: dict[str, float]
