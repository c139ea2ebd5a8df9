"""How good a set of topics is. A topic is its top words, best first.

Words co-occur when they are in the same document of a `Reference`. Words that the reference
lacks are left out, and a topic with too few words left for a measure scores NaN.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from models_core.text.vocabulary import Vocabulary

Topics = Sequence[Sequence[str]]

_EPSILON = 1e-12  # gensim's, so that figures can be checked against it
_DIVERSITY_WORDS = 5


class Pairs(NamedTuple):
    """For each pair of a topic's words, how many documents hold them."""

    better: np.ndarray  # the word that the topic ranks higher
    worse: np.ndarray
    both: np.ndarray


class Reference:
    """The reference corpus that topics are scored on. Only the pairs asked for are ever counted."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        vocabulary = Vocabulary.of(documents)
        self.size = len(documents)
        self._index = vocabulary.index
        self._incidence = (vocabulary.encode(documents).counts(len(vocabulary)) > 0).tocsc()

    def together(self, words: Sequence[str]) -> np.ndarray:
        """Documents with both of two known words, (words, words); with one, on the diagonal."""
        known = [self._index[word] for word in dict.fromkeys(words) if word in self._index]
        columns = self._incidence[:, known].astype(np.int64)
        return (columns.T @ columns).toarray()


def umass(topics: Topics, reference: Reference) -> np.ndarray:
    """UMass coherence as gensim has it: the mean log probability of a word, given a better one."""

    def score(pairs: Pairs) -> float:
        return np.log((pairs.both + _EPSILON * reference.size) / pairs.better).mean()

    return _by_pairs(topics, reference, score)


def umass_sum(topics: Topics, reference: Reference) -> np.ndarray:
    """UMass coherence as Mimno et al. (2011) published it: a sum, with one added to each count."""
    return _by_pairs(topics, reference, lambda pairs: np.log((pairs.both + 1) / pairs.better).sum())


def npmi(topics: Topics, reference: Reference) -> np.ndarray:
    """Mean normalised pointwise mutual information, from -1 (never together) to 1 (never apart)."""

    def score(pairs: Pairs) -> float:
        joint = pairs.both / reference.size + _EPSILON
        information = np.log(joint * reference.size**2 / (pairs.better * pairs.worse))
        # Two words that are in every document say nothing about each other.
        return np.where(pairs.both < reference.size, information / -np.log(joint), 0).mean()

    return _by_pairs(topics, reference, score)


def word_frequency(topics: Topics, reference: Reference) -> np.ndarray:
    """The mean number of documents that hold a top word. Common words flatter coherence."""
    return _means([reference.together(words).diagonal() for words in topics])


def uniqueness(topics: Topics) -> np.ndarray:
    """The mean over a topic's words of one over the number of topics that list the word."""
    listings = Counter(word for words in topics for word in set(words))
    return _means([[1 / listings[word] for word in words] for words in topics])


def diversity(topics: Topics, top: int = _DIVERSITY_WORDS) -> float:
    """One minus the shared fraction of two topics' `top` words, averaged over all pairs."""
    heads = [set(words[:top]) for words in topics if len(words)]
    shared = [len(a & b) / min(len(a), len(b)) for a, b in combinations(heads, 2)]
    return 1 - float(_means([shared])[0])


def _by_pairs(topics: Topics, reference: Reference, score: Callable[[Pairs], float]) -> np.ndarray:
    scores = np.full(len(topics), np.nan)
    for number, words in enumerate(topics):
        together = reference.together(words)
        better, worse = np.triu_indices(len(together), 1)
        if len(better):
            alone = together.diagonal()
            scores[number] = score(Pairs(alone[better], alone[worse], together[better, worse]))
    return scores


def _means(groups: Sequence[Sequence[float] | np.ndarray]) -> np.ndarray:
    return np.array([np.mean(group) if len(group) else np.nan for group in groups])
