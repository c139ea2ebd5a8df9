"""Terms as numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Documents(NamedTuple):
    """Document d holds the term ids `ids[starts[d]:starts[d + 1]]`, in order."""

    ids: np.ndarray  # int32 (tokens,)
    starts: np.ndarray  # int64 (documents + 1,)

    @classmethod
    def from_lists(cls, documents: Sequence[Sequence[int]]) -> Self:
        starts = np.cumsum([0, *map(len, documents)], dtype=np.int64)
        return cls(np.fromiter(chain.from_iterable(documents), np.int32, starts[-1]), starts)

    def counts(self, vocabulary_size: int) -> "csr_array":
        """How often each term is in each document: (documents, vocabulary_size)."""
        from scipy.sparse import csr_array

        shape = len(self.starts) - 1, vocabulary_size
        ones = np.ones(len(self.ids), np.float32)
        matrix = csr_array((ones, self.ids.copy(), self.starts.copy()), shape=shape)
        matrix.sum_duplicates()
        return matrix


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = list(terms)
        self.index = {term: number for number, term in enumerate(self.terms)}

    @classmethod
    def of(
        cls, documents: Iterable[Iterable[str]], min_documents: int = 1, limit: int | None = None
    ) -> Self:
        """The `limit` most widespread terms among those in at least `min_documents` documents."""
        frequency = Counter(term for document in documents for term in set(document))
        kept = (term for term, count in frequency.items() if count >= min_documents)
        return cls(sorted(kept, key=lambda term: (-frequency[term], term))[:limit])

    def __len__(self) -> int:
        return len(self.terms)

    def encode(self, documents: Iterable[Iterable[str]]) -> Documents:
        """The documents as ids, without the terms that are not in the vocabulary."""
        index = self.index
        return Documents.from_lists(
            [[index[term] for term in document if term in index] for document in documents]
        )
