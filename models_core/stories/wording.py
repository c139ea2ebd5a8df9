"""An article's terms, weighted by where they stand, in a form small enough to store."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from models_core.text import tokens
from models_core.text.tfidf import idf, tfidf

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
    """TF-IDF vectors of unit length for some wordings."""

    # As if there were this many more articles, so that in a small corpus shared terms still count.
    UNSEEN_ARTICLES = 100

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self.size = len(wordings)
        keys = np.concatenate([np.zeros(0, np.uint32), *(each.keys for each in wordings)])
        weights = np.concatenate([np.zeros(0, np.float32), *(each.weights for each in wordings)])
        self._keys, self._frequency = np.unique(keys, return_counts=True)
        columns = np.searchsorted(self._keys, keys).astype(np.int32)
        starts = np.cumsum([0, *(len(each.keys) for each in wordings)], dtype=np.int32)
        tf = sparse.csr_array((weights, columns, starts), (self.size, len(self._keys)))
        self.matrix = tfidf(tf, self.idf_of(self._keys))

    def idf_of(self, keys: np.ndarray) -> np.ndarray:
        at = np.searchsorted(self._keys, keys)
        known = at < np.searchsorted(self._keys, keys, "right")
        frequency = np.zeros(len(keys))
        frequency[known] = self._frequency[at[known]]
        return idf(frequency, self.size, self.UNSEEN_ARTICLES).astype(np.float32)

    def cosines(self, wording: Wording) -> np.ndarray:
        """The similarity of any other text to each of the indexed ones."""
        _, known, own = np.intersect1d(self._keys, wording.keys, True, return_indices=True)
        query = np.zeros(len(self._keys), np.float32)
        query[known] = tfidf(wording.weights, self.idf_of(wording.keys))[own]
        return self.matrix @ query
