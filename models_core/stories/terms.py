"""An article's terms, weighted by where they stand, in a form small enough to store."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from models_core.text import tokens

# Raise it when `term_weights` or `opening_of` changes, so that what is stored is made again.
VERSION = 1

_HEADLINE_WEIGHT = 3.0
# News puts the event first and the background after: a term this far in counts half.
_HALVING_TERMS = 50
_READ_CHARACTERS = 12_000
_OPENING_CHARACTERS = 600
_FEWEST_WORDS, _LONGEST_TITLE = 7, 160
_STORED = np.dtype([("key", "<u4"), ("weight", "<f2")])

# Boilerplate is in most of an outlet's articles, too many for one story, and far rarer elsewhere.
_LEAST_SHARE = 0.5
_FEWEST_ARTICLES = 8
_TIMES_THE_OTHERS = 3


class TermWeights(NamedTuple):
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


def term_weights(title: str, text: str, language: str = "en") -> TermWeights:
    totals: dict[int, float] = defaultdict(float)
    for _, term in content_words(title, language):
        totals[term_key(term)] += _HEADLINE_WEIGHT
    for position, (_, term) in enumerate(content_words(text, language)):
        totals[term_key(term)] += 1 / (1 + position / _HALVING_TERMS)
    keys = sorted(totals)
    return TermWeights(np.array(keys, np.uint32), np.log1p([totals[k] for k in keys]).astype("f2"))


def opening_of(title: str, text: str) -> str:
    """What the encoder reads of an article."""
    return f"{title}\n{text[:_OPENING_CHARACTERS]}"


def opening_sentence(text: str, language: str) -> str:
    """What stands in for a missing headline: not a byline or a dateline, which are short."""
    found = tokens.sentences(text[:_OPENING_CHARACTERS], language) or [text]
    first = next((each for each in found if len(tokens.words(each)) >= _FEWEST_WORDS), found[0])
    return first if len(first) <= _LONGEST_TITLE else f"{first[:_LONGEST_TITLE].rsplit(' ', 1)[0]}…"


def boilerplate_terms(
    terms: Sequence[TermWeights], outlets: Sequence[int]
) -> dict[int, np.ndarray]:
    """For each outlet, the keys of terms that it uses whatever the news, such as its own name."""
    by_outlet = defaultdict(list)
    for article, outlet in zip(terms, outlets, strict=True):
        by_outlet[outlet].append(article.keys)
    if not by_outlet:
        return {}
    keys, everywhere = np.unique(np.concatenate([each.keys for each in terms]), return_counts=True)
    boilerplate = {}
    for outlet, articles in by_outlet.items():
        own_keys, here = np.unique(np.concatenate(articles), return_counts=True)
        elsewhere = everywhere[np.searchsorted(keys, own_keys)] - here
        others_share = elsewhere / max(len(terms) - len(articles), 1)
        least = np.maximum(_LEAST_SHARE, _TIMES_THE_OTHERS * others_share) * len(articles)
        boilerplate[outlet] = own_keys[(here >= _FEWEST_ARTICLES) & (here > least)]
    return boilerplate


def without_boilerplate(
    terms: Sequence[TermWeights], outlets: Sequence[int], boilerplate: Mapping[int, np.ndarray]
) -> list[TermWeights]:
    plain = []
    for article, outlet in zip(terms, outlets, strict=True):
        kept = (article.keys[:, None] != boilerplate[outlet]).all(axis=1)
        plain.append(TermWeights(article.keys[kept], article.weights[kept]))
    return plain
