"""A topic's words as people write them: "Bernie Sanders" in place of "Sanders" and "Bernie"."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from models_core.text.tokens import joined
from models_core.wordgraph.corpus import Corpus

_LONGEST_PHRASE = 3
_BOUND = 0.5  # A word with this share of its uses next to another is bound to that one.
_LEAST_SHARE = 0.1
_BEFORE, _AFTER = 0, -1


class _Partner(NamedTuple):
    spelling: str
    term: str
    share: float  # of the uses of the word that it stands next to
    mutual: bool  # each is bound to the other


class Collocations:
    """The pairs of neighbouring words of which at least one is bound to the other."""

    def __init__(self, corpus: Corpus) -> None:
        size = len(corpus.spellings)
        second = np.flatnonzero(corpus.joined)
        keys = corpus.spelling[second - 1].astype(np.int64) * size + corpus.spelling[second]
        keys, first, pair_of, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        article = corpus.article[second]
        in_several_articles = np.bincount(pair_of, article != article[first][pair_of]) > 0
        pairs = np.column_stack(np.divmod(keys, size))
        shares = counts[:, None] / np.bincount(corpus.spelling, minlength=size)[pairs]
        bound = np.flatnonzero((counts > 1) & (shares.max(axis=1) >= _BOUND))

        self._partners: dict[tuple[str, int], list[_Partner]] = defaultdict(list)
        for pair in bound[np.argsort(-counts[bound], kind="stable")].tolist():
            mutual = shares[pair].min() >= _BOUND
            # One article's turn of phrase does not stand for a word that others use differently.
            least = _LEAST_SHARE if in_several_articles[pair] else _BOUND
            for side, word, partner in ((_AFTER, 0, 1), (_BEFORE, 1, 0)):
                if shares[pair, word] >= least:
                    spelling = pairs[pair, partner]
                    term = corpus.terms[corpus.term_of_spelling[spelling]]
                    self._partners[corpus.spellings[pairs[pair, word]], side].append(
                        _Partner(corpus.spellings[spelling], term, shares[pair, word], mutual)
                    )

    def include(self, other: "Collocations") -> None:
        """Adds those of another language."""
        for word, partners in other._partners.items():
            self._partners[word] += partners

    def phrases(self, terms: Sequence[str], labels: Sequence[str], limit: int) -> list[str]:
        """The first `limit` of a topic's ranked words, each within its usual phrase and once."""
        in_topic, shown = set(terms), set()
        found: list[str] = []
        alone: dict[str, int] = {}  # where in `found` each word without a phrase is
        for term, label in zip(terms, labels, strict=True):
            if term in shown:
                continue
            shown.add(term)
            phrase = [label]
            for side in (_AFTER, _BEFORE):
                while len(phrase) < _LONGEST_PHRASE and (
                    partner := self._next(phrase, side, in_topic, shown)
                ):
                    phrase.insert(len(phrase) if side == _AFTER else 0, partner.spelling)
                    shown.add(partner.term)
            if len(phrase) > 1:
                found.append(joined(phrase))
            elif earlier := self._bound_to(label, alone):  # "Supreme" after "court"
                found[alone.pop(earlier[0])] = earlier[1]
            else:
                alone[term] = len(found)
                found.append(label)
            if len(found) == limit:
                break
        return found

    def _bound_to(self, label: str, terms: Container[str]) -> tuple[str, str] | None:
        """One of `terms` that the word seldom goes without, and their phrase."""
        for side in (_AFTER, _BEFORE):
            for partner in self._partners.get((label, side), ()):
                if partner.share >= _BOUND and partner.term in terms:
                    pair = (label, partner.spelling)
                    return partner.term, joined(pair if side == _AFTER else pair[::-1])
        return None

    def _next(
        self, phrase: list[str], side: int, in_topic: set[str], shown: set[str]
    ) -> _Partner | None:
        for partner in self._partners.get((phrase[side], side), ()):
            belongs = partner.share >= _BOUND or partner.term in in_topic
            # A third word needs more, or a name would bring its title along.
            if partner.term not in shown and (belongs if len(phrase) == 1 else partner.mutual):
                return partner
        return None
