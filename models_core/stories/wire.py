"""Wire copy: one text that several outlets ran."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from models_core.text.tokens import ngrams, words
from models_core.text.vocabulary import Vocabulary

_RUN_WORDS = 5
# Of the shorter text's runs of words. Outlets cut agency copy and add their own furniture, while
# two reports that merely quote the same statement share far less.
_LEAST_SHARED = 0.6
_FEWEST_RUNS = 25


def wire_groups(texts: Sequence[str], outlets: Sequence[int]) -> list[int | None]:
    """For the articles of one story: the same number for those that share a text, else None."""
    if len(set(outlets)) < 2:
        return [None] * len(texts)
    runs = [_runs(text) for text in texts]
    vocabulary = Vocabulary({run for own in runs for run in own})
    holds = vocabulary.encode(runs).counts(len(vocabulary))
    shared, sizes = (holds @ holds.T).toarray(), np.diff(holds.indptr)
    shorter = np.minimum.outer(sizes, sizes)
    same_text = (shared >= _LEAST_SHARED * shorter) & (shorter >= _FEWEST_RUNS)
    same_text &= np.not_equal.outer(outlets, outlets)
    groups = connected_components(same_text, directed=False)[1].tolist()
    return [group if row.any() else None for group, row in zip(groups, same_text, strict=True)]


def _runs(text: str) -> set[str]:
    return set(map(" ".join, ngrams(words(text.casefold().replace("’", "'")), _RUN_WORDS)))
