"""The words that set one outlet's account of a story apart from the others'."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from models_core.stories.wording import WordIndex, term_key, weighted_words

_WORDS_AN_OUTLET = 8
# Of the other outlets. With fewer than five of them, that is none.
_MOST_OTHERS_USING = 0.2
# One mention early in the text reaches it, and one in a closing appeal to subscribe does not.
_LEAST_WEIGHT = 0.5
# A term in more of an outlet's articles than this is its habit, and no choice about one story.
_HABIT_SHARE = 0.3
_FEWEST_FOR_A_HABIT = 3


class Rarity:
    """How unusual terms are in the corpus. An outlet's name and furniture are not, for it."""

    def __init__(self, index: WordIndex, outlets: Sequence[int]) -> None:
        self._index, self._articles = index, Counter(outlets)
        self._uses = np.sort(self._use(np.array(outlets, np.int64)[index.rows], index.columns))

    def of(self, terms: Sequence[str], outlet: int) -> np.ndarray:
        keys = np.array([term_key(term) for term in terms], np.uint32)
        columns = np.searchsorted(self._index.keys, keys).clip(max=len(self._index.keys) - 1)
        uses = self._use(np.int64(outlet), columns)
        articles = np.searchsorted(self._uses, uses, "right") - np.searchsorted(self._uses, uses)
        habitual = articles > max(_HABIT_SHARE * self._articles[outlet], _FEWEST_FOR_A_HABIT)
        return self._index.rarity[columns] * ~habitual

    def _use(self, outlets: np.ndarray | np.int64, columns: np.ndarray) -> np.ndarray:
        return outlets * len(self._index.keys) + columns


def distinctive_words(
    accounts: Mapping[int, Sequence[tuple[str, str]]],
    language: str,
    rarity: Rarity,
) -> dict[int, list[str]]:
    """For each outlet's (headline, text) pairs, the words that it stresses and the others lack."""
    if len(accounts) < 2:
        return {}
    read = {outlet: _read(articles, language) for outlet, articles in accounts.items()}
    users = Counter(term for weights, _ in read.values() for term in weights)
    most_users = 1 + _MOST_OTHERS_USING * (len(accounts) - 1)
    found = {}
    for outlet, (weights, spellings) in read.items():
        terms = [
            term
            for term, weight in weights.items()
            if users[term] <= most_users and weight >= _LEAST_WEIGHT and not term[0].isdigit()
        ]
        scores = {
            term: math.log1p(weights[term]) * rare / users[term]
            for term, rare in zip(terms, rarity.of(terms, outlet), strict=True)
        }
        best = sorted(scores, key=lambda term: (-scores[term], term))[:_WORDS_AN_OUTLET]
        found[outlet] = [_usual(spellings[term]) for term in best if scores[term] > 0]
    return found


def _read(
    articles: Iterable[tuple[str, str]], language: str
) -> tuple[dict[str, float], dict[str, list[str]]]:
    weights: dict[str, float] = defaultdict(float)
    spellings = defaultdict(list)
    for title, text in articles:
        for word, term, weight in weighted_words(title, text, language):
            weights[term] += weight
            spellings[term].append(word)
    return weights, spellings


def _usual(spellings: list[str]) -> str:
    """The commonest; in lower case if it ever is, since headlines and sentences add capitals."""
    return Counter([word for word in spellings if word.islower()] or spellings).most_common(1)[0][0]
