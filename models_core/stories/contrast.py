"""The words that set one outlet's account of a story apart from the others'."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from models_core.stories.wording import WordIndex, content_words, term_key
from models_core.text.spelling import display_spellings

_WORDS_AN_OUTLET = 8
_FEWEST_MENTIONS = 2  # one is chance, not stress
_TIMES_THE_OTHERS = 3
_UNSEEN_MENTIONS = 0.5
# Headlines and sentences add capitals, so a word is shown in lower case if it ever is written so.
_WEIGHT_OF_CAPITALS = 1e-6


def distinctive_words(
    accounts: Mapping[int, Sequence[str]],
    language: str,
    index: WordIndex,
    habits: Mapping[int, np.ndarray],
) -> dict[int, list[str]]:
    """For each outlet's texts, the words that it uses far more than the others, best first.

    They rank by their part in the log-likelihood ratio, and by how rare they are in `index`.
    """
    if len(accounts) < 2:
        return {}
    uses = {outlet: _uses(texts, language) for outlet, texts in accounts.items()}
    mentions = Counter(term for own in uses.values() for term, _, _ in own)
    found = {}
    for outlet, own in uses.items():
        counts, spellings = Counter(term for term, _, _ in own), display_spellings(own)
        terms = sorted(term for term, count in counts.items() if count >= _FEWEST_MENTIONS)
        keys = np.array([term_key(term) for term in terms], np.uint32)
        here = np.array([counts[term] for term in terms])
        elsewhere = np.array([mentions[term] for term in terms]) - here
        expected = elsewhere * len(own) / max(mentions.total() - len(own), 1)
        is_telling = (here >= _TIMES_THE_OTHERS * expected) & ~np.isin(keys, habits[outlet])
        scores = here * np.log(here / (expected + _UNSEEN_MENTIONS)) * index.idf_of(keys)
        best = [at for at in np.argsort(-scores, kind="stable") if is_telling[at]]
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
