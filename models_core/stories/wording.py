"""An article's terms, weighted by where they stand, in a form small enough to store."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from models_core.text import tokens

# Raise it when `wording_of` or `opening_of` changes, so that what is stored is made again.
VERSION = 1

_HEADLINE_WEIGHT = 3.0
# News puts the event first and the background after: a term this far in counts half.
_HALVING_TERMS = 50
_READ_CHARACTERS = 12_000
_OPENING_CHARACTERS = 600
_STORED = np.dtype([("key", "<u4"), ("weight", "<f2")])


class Wording(NamedTuple):
    keys: np.ndarray  # uint32, rising: the `term_key` of each distinct term
    weights: np.ndarray  # float16

    def to_bytes(self) -> bytes:
        return np.rec.fromarrays(list(self), dtype=_STORED).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        stored = np.frombuffer(data, _STORED)
        return cls(stored["key"], stored["weight"])


def term_key(term: str) -> int:
    """A number for a term that needs no vocabulary, so that it never changes."""
    return zlib.crc32(term.encode())


def content_words(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each word that has a term, as written, with that term."""
    for word in tokens.words(text[:_READ_CHARACTERS]):
        if term := tokens.term(word, language):
            yield word, term


def wording_of(title: str, text: str, language: str = "en") -> Wording:
    totals: dict[int, float] = defaultdict(float)
    for _, term in content_words(title, language):
        totals[term_key(term)] += _HEADLINE_WEIGHT
    for position, (_, term) in enumerate(content_words(text, language)):
        totals[term_key(term)] += 1 / (1 + position / _HALVING_TERMS)
    keys = sorted(totals)
    return Wording(np.array(keys, np.uint32), np.log1p([totals[k] for k in keys]).astype("f2"))


def opening_of(title: str, text: str) -> str:
    """What the encoder reads of an article."""
    return f"{title}\n{text[:_OPENING_CHARACTERS]}"


class WordIndex:
    """TF-IDF vectors of unit length for some wordings, as the parts of a CSR matrix."""

    # As if there were this many more articles, so that in a small corpus shared terms still count.
    UNSEEN_ARTICLES = 100

    def __init__(self, wordings: Sequence[Wording]) -> None:
        lengths = [len(wording.keys) for wording in wordings]
        self.size = len(wordings)
        self.starts = np.cumsum([0, *lengths])
        self.rows = np.repeat(np.arange(self.size, dtype=np.int32), lengths)
        keys = np.concatenate([np.zeros(0, np.uint32), *(each.keys for each in wordings)])
        self.keys, self._spread = np.unique(keys, return_counts=True)
        self.columns = np.searchsorted(self.keys, keys).astype(np.int32)
        values = np.concatenate([np.zeros(0, np.float32), *(each.weights for each in wordings)])
        values *= self.rarity_of(self.keys)[self.columns]
        norms = np.sqrt(np.bincount(self.rows, values**2, self.size)).astype(np.float32)
        self.values = values / norms[self.rows]

    def rarity_of(self, keys: np.ndarray) -> np.ndarray:
        """The IDF of terms. One that the corpus lacks counts as being in one article."""
        at = np.searchsorted(self.keys, keys)
        known = at < np.searchsorted(self.keys, keys, "right")
        spread = np.ones(len(keys))
        spread[known] = self._spread[at[known]]
        return np.log((self.size + self.UNSEEN_ARTICLES) / spread, dtype=np.float32)

    def cosines(self, wording: Wording) -> np.ndarray:
        """The likeness of any other text to each of the indexed ones."""
        weights = wording.weights * self.rarity_of(wording.keys)
        _, known, own = np.intersect1d(self.keys, wording.keys, True, return_indices=True)
        query = np.zeros(len(self.keys), np.float32)
        query[known] = weights[own] / max(float(np.linalg.norm(weights)), 1e-9)
        shared = np.flatnonzero((query > 0)[self.columns])
        products = self.values[shared] * query[self.columns[shared]]
        return np.bincount(self.rows[shared], products, self.size)
