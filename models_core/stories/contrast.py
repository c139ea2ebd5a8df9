"""How the outlets' versions of one story differ, and which of them ran the same wire copy."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from models_core.stories.index import TfidfIndex
from models_core.stories.terms import content_words, term_key
from models_core.text.spelling import display_spellings
from models_core.text.tokens import ngrams, words
from models_core.text.vocabulary import Vocabulary

_WORDS_AN_OUTLET = 8
_FEWEST_MENTIONS = 2  # one may be chance
_TIMES_THE_OTHERS = 3
_UNSEEN_MENTIONS = 0.5
# Headlines and sentences add capitals, so a word is shown in lower case if it ever is written so.
_WEIGHT_OF_CAPITALS = 1e-6

_SHINGLE_WORDS = 5
# Of the shorter text's shingles. Outlets cut agency copy and add their own boilerplate, while
# two articles that merely quote the same statement share far less.
_LEAST_SHARED = 0.6
_FEWEST_SHINGLES = 25


def distinctive_words(
    texts_by_outlet: Mapping[int, Sequence[str]],
    language: str,
    index: TfidfIndex,
    boilerplate: Mapping[int, np.ndarray],
) -> dict[int, list[str]]:
    """For each outlet's texts, the words that it uses far more than the others, best first.

    They rank by their part in the log-likelihood ratio, and by how rare they are in `index`.
    """
    if len(texts_by_outlet) < 2:
        return {}
    uses = {outlet: _uses(texts, language) for outlet, texts in texts_by_outlet.items()}
    mentions = Counter(term for own in uses.values() for term, _, _ in own)
    found = {}
    for outlet, own in uses.items():
        counts, spellings = Counter(term for term, _, _ in own), display_spellings(own)
        terms = sorted(term for term, count in counts.items() if count >= _FEWEST_MENTIONS)
        keys = np.array([term_key(term) for term in terms], np.uint32)
        here = np.array([counts[term] for term in terms])
        elsewhere = np.array([mentions[term] for term in terms]) - here
        expected = elsewhere * len(own) / max(mentions.total() - len(own), 1)
        stands_out = (here >= _TIMES_THE_OTHERS * expected) & ~np.isin(keys, boilerplate[outlet])
        scores = here * np.log(here / (expected + _UNSEEN_MENTIONS)) * index.idf_of(keys)
        best = [at for at in np.argsort(-scores, kind="stable") if stands_out[at]]
        found[outlet] = [spellings[terms[at]] for at in best[:_WORDS_AN_OUTLET]]
    return found


def _uses(texts: Iterable[str], language: str) -> list[tuple[str, str, float]]:
    """Each use of a term that is no number, as `display_spellings` takes it."""
    return [
        (term, word, 1 if word.islower() else _WEIGHT_OF_CAPITALS)
        for text in texts
        for word, term in content_words(text, language)
        if not term[0].isdigit()
    ]


def wire_groups(texts: Sequence[str], outlets: Sequence[int]) -> list[int | None]:
    """For the articles of one story: the same number for those that share a text, else None."""
    if len(set(outlets)) < 2:
        return [None] * len(texts)
    shingles = [_shingles(text) for text in texts]
    vocabulary = Vocabulary(set().union(*shingles))
    incidence = vocabulary.encode(shingles).counts(len(vocabulary))
    shared, sizes = (incidence @ incidence.T).toarray(), np.diff(incidence.indptr)
    shorter = np.minimum.outer(sizes, sizes)
    same_text = (shared >= _LEAST_SHARED * shorter) & (shorter >= _FEWEST_SHINGLES)
    same_text &= np.not_equal.outer(outlets, outlets)
    groups = connected_components(same_text, directed=False)[1].tolist()
    return [group if row.any() else None for group, row in zip(groups, same_text, strict=True)]


def _shingles(text: str) -> set[str]:
    return set(map(" ".join, ngrams(words(text.casefold().replace("’", "'")), _SHINGLE_WORDS)))
