"""A theme's label, the few noun phrases that most of its texts use, and a sentence to quote."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_core.text import tokens
from models_core.themes.describing.phrases import (
    WORDS_PER_TERM,
    Phrase,
    display_phrase,
    general_frequency,
)
from models_core.themes.model import ThemeModel
from models_core.themes.texts import Texts

_LABEL_PARTS = 3
_MOST_TRIED = 12
_FEWEST_USES = 3
_LEAST_SHARE = 0.1  # of the theme's texts, that use a part
_LEAST_OWN = 0.4  # of the texts that use a later part, that are in the theme
_LEAST_LIFT = 2  # times as frequent in the theme as outside it
_LEAST_WORTH = 0.3  # of a later part, against the first
# As a logarithm. Among thousands of common words, a few come close to this by chance.
_LEAST_LIKELIHOOD_RATIO = 6
_QUOTABLE = 8  # of a theme's most typical texts
_QUOTE_LENGTH = 40, 170  # in characters

Rows = Sequence[int] | np.ndarray


class Label(NamedTuple):
    parts: list[str]
    described: np.ndarray  # bool (the theme's texts,): those that use a part


class Labeller:
    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        self.presence = texts.counts.sign()
        self._frequency = self.presence.sum(axis=0)
        self._lengths = np.array([len(terms) for terms in texts.terms])

    def label(self, members: Rows, anchors: np.ndarray | None = None) -> Label:
        """No parts if these texts, the most typical first, share no more than any texts would.

        If the theme grew from `anchors`, which are word ids, the first part is one of them.
        """
        texts, inside = self.texts, self.presence[members]
        language = texts.language_of(members)
        frequency = inside.sum(axis=0)
        words = np.flatnonzero(frequency >= max(2, _LEAST_SHARE * len(members)))
        terms = [texts.vocabulary.terms[word] for word in words]
        uses, frequency = inside[:, words].toarray() > 0, frequency[words]

        usual = np.array([general_frequency(term, language) for term in terms])
        expected = usual * WORDS_PER_TERM * max(1, self._lengths[members].sum())
        elsewhere = (self._frequency[words] - frequency) / max(1, len(texts) - len(members))
        worth = specificity(usual) * np.sqrt(frequency / self._frequency[words])
        worth *= _log_likelihood_ratio(frequency, expected) >= _LEAST_LIKELIHOOD_RATIO
        # What the whole set is about, such as its article's subject, names no single theme.
        worth *= frequency >= _LEAST_LIFT * elsewhere * len(members)

        may_lead = 1 if anchors is None else np.isin(words, anchors)
        may_follow = frequency >= min(_FEWEST_USES, len(members))
        may_follow &= frequency >= _LEAST_OWN * self._frequency[words]
        parts: list[Phrase] = []
        described, least = np.zeros(len(members), bool), 0.0
        for _ in range(_MOST_TRIED):
            # A text that is already described still counts a little: two words say more than one.
            gains = worth * (np.where(described, 0.5, 1) @ uses)
            gains *= may_follow if parts else may_lead
            if len(parts) == _LABEL_PARTS or gains.max(initial=0) <= least:
                break
            worth[best := gains.argmax()] = 0
            having = [texts.texts[row] for row in np.asarray(members)[uses[:, best]]]
            phrase = display_phrase(terms[best], having, language)
            if phrase and not any(part.has(term) for part in parts for term in phrase.terms):
                parts.append(phrase)
                described |= uses[:, best]
                least = max(least, _LEAST_WORTH * gains[best])
        return Label([part.written for part in parts], described)

    def quotation(self, members: Rows, label: Label) -> tuple[int, str]:
        """A typical text, and its sentence that has the label's words and most of the theme's."""
        texts = self.texts
        shared = self.presence[members].sum(axis=0)
        weights = np.sqrt(np.maximum(shared - 1, 0) * shared / self._frequency)
        weight_of = {texts.vocabulary.terms[word]: weights[word] for word in weights.nonzero()[0]}

        def worth(row: int, sentence: str) -> tuple[bool, bool, float]:
            terms = set(tokens.terms(sentence, texts.languages[row]))
            named = any(part.lower() in sentence.lower() for part in label.parts)
            weight = sum(weight_of.get(term, 0) for term in sorted(terms)) / (len(terms) + 5) ** 0.5
            is_handy = _QUOTE_LENGTH[0] <= len(sentence) <= _QUOTE_LENGTH[1]
            is_own = sentence[0].isalnum() and not tokens.URL.search(sentence)
            return named, is_own, weight * (1 + 2 * is_handy)

        rows = np.asarray(members)[label.described][:_QUOTABLE].tolist()
        choices = [
            (row, sentence)
            for row in rows
            for sentence in tokens.sentences(texts.texts[row], texts.language)
        ]
        return max(choices, key=lambda choice: worth(*choice))


def theme_labels(model: ThemeModel, texts: Texts) -> list[list[str]]:
    """Up to three words or phrases for each theme of a model that was fitted on `texts`."""
    labeller = Labeller(texts)
    return [labeller.label(members).parts for members in model.typical_texts(len(texts))]


def specificity(general_frequencies: np.ndarray) -> np.ndarray:
    """From nothing for words such as "people" to 1 for those as rare as "pension"."""
    return np.clip(-np.log10(general_frequencies) - 3.2, 0, 1.2) / 1.2


def _log_likelihood_ratio(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How unlikely a count is under a Poisson of that mean; 0 for one that is not above it."""
    seen = np.maximum(seen, expected)
    return seen * np.log(seen / expected) - (seen - expected)
