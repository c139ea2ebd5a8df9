"""The words that set one outlet's account of a story apart from the others'."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from models_core.stories.wording import WordIndex, content_words, term_key

_WORDS_AN_OUTLET = 8
_FEWEST_MENTIONS = 2  # one is chance, not stress
_TIMES_THE_OTHERS = 3
_UNSEEN_MENTIONS = 0.5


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
    spellings = {outlet: _spellings(texts, language) for outlet, texts in accounts.items()}
    mentions: Counter[str] = Counter()
    for own in spellings.values():
        mentions.update({term: len(uses) for term, uses in own.items()})
    found = {}
    for outlet, own in spellings.items():
        terms = sorted(term for term, uses in own.items() if len(uses) >= _FEWEST_MENTIONS)
        keys = np.array([term_key(term) for term in terms], np.uint32)
        length = sum(map(len, own.values()))
        here = np.array([len(own[term]) for term in terms])
        elsewhere = np.array([mentions[term] for term in terms]) - here
        expected = elsewhere * length / max(mentions.total() - length, 1)
        is_telling = (here >= _TIMES_THE_OTHERS * expected) & ~np.isin(keys, habits[outlet])
        scores = here * np.log(here / (expected + _UNSEEN_MENTIONS)) * index.rarity_of(keys)
        best = [at for at in np.argsort(-scores, kind="stable") if is_telling[at]]
        found[outlet] = [_usual(own[terms[at]]) for at in best[:_WORDS_AN_OUTLET]]
    return found


def _spellings(texts: Iterable[str], language: str) -> dict[str, list[str]]:
    """Each use of each term, as written."""
    spellings = defaultdict(list)
    for text in texts:
        for word, term in content_words(text, language):
            if not term[0].isdigit():
                spellings[term].append(word.removesuffix("'s").removesuffix("’s"))
    return spellings


def _usual(spellings: list[str]) -> str:
    """The commonest; in lower case if it ever is, since headlines and sentences add capitals."""
    return Counter([word for word in spellings if word.islower()] or spellings).most_common(1)[0][0]
