"""A short label for each theme: the few distinctive words that together cover its texts."""

from itertools import chain, islice

import numpy as np

from models_core.text.tokens import is_noun
from models_core.themes.algorithms import greedy_cover
from models_core.themes.describing.phrases import (
    WORDS_PER_TERM,
    Phrase,
    display_phrase,
    general_frequency,
)
from models_core.themes.model import ThemeModel
from models_core.themes.texts import Texts

_LABEL_PARTS = 3
_CANDIDATES = 40
_UNCOVERED_SHARE = 0.4
_LEAST_LIFT = 1.5
_MOST_ELSEWHERE = 0.3
# As a logarithm. Among thousands of common words, a few come close to this by chance.
_LEAST_LIKELIHOOD_RATIO = 6


def theme_labels(model: ThemeModel, texts: Texts) -> list[list[str]]:
    """Up to three words or phrases for each theme of a model that was fitted on `texts`.

    A theme gets none if its texts share no word beyond what any texts would.
    """
    presence = model.documents_.counts(len(model.vocabulary_)).sign()
    corpus_frequency = presence.sum(axis=0)
    typicality = model.typicality()
    lengths = np.array([len(terms) for terms in texts.terms])
    labels = []
    for weights, members in zip(model.word_weights_, model.typical_texts(len(texts)), strict=True):
        language = texts.language_of(members)
        candidates = np.argsort(-weights, kind="stable")[:_CANDIDATES]
        terms = [model.vocabulary_.terms[word] for word in candidates]
        covers = presence[members][:, candidates]
        frequency = covers.sum(axis=0)
        # A word scores higher if it is distinctive, a rare noun, and from the theme's core.
        score = weights[candidates] * [_label_value(term, language, len(members)) for term in terms]
        score *= np.maximum(typicality[members] @ covers, 0.01) * (frequency - 1).clip(0)
        score /= np.maximum(frequency, 1) ** 2
        # What the whole set is about, such as its article's subject, names no single theme.
        elsewhere = (corpus_frequency[candidates] - frequency) / max(1, len(texts) - len(members))
        score *= frequency >= _LEAST_LIFT * elsewhere * len(members)
        score *= elsewhere < _MOST_ELSEWHERE
        usual = np.array([general_frequency(term, language) for term in terms])
        expected = usual * WORDS_PER_TERM * max(1, lengths[members].sum())
        score *= _log_likelihood_ratio(frequency, expected) >= _LEAST_LIKELIHOOD_RATIO
        cover = greedy_cover(covers, _UNCOVERED_SHARE, score / np.maximum(frequency, 1))
        # Where one word covers enough, the next best still say which side of it is meant.
        runners_up = np.argsort(-score, kind="stable")[: np.count_nonzero(score)]

        parts: list[Phrase] = []
        for choice in chain(islice(cover, _LABEL_PARTS), runners_up):
            if len(parts) == _LABEL_PARTS:
                break
            if not any(part.has(terms[choice]) for part in parts):
                having = [texts.texts[members[row]] for row in covers[:, [choice]].nonzero()[0]]
                phrase = display_phrase(terms[choice], having, language)
                if not any(part.has(term) for part in parts for term in phrase.terms):
                    parts.append(phrase)
        labels.append([part.written for part in parts])
    return labels


def _log_likelihood_ratio(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How unlikely a count is under a Poisson of that mean; 0 for one that is not above it."""
    seen = np.maximum(seen, expected)
    return seen * np.log(seen / expected) - (seen - expected)


def _label_value(term: str, language: str, theme_size: int) -> float:
    """From next to nothing for words such as "people" to 1 for nouns as rare as "tariff"."""
    if not is_noun(term, language) and term.endswith("ly"):
        return 0
    specificity = np.clip((-np.log10(general_frequency(term, language)) - 3.2) / 1.5, 0.03, 1)
    # In a big theme, counts already tell its words from common ones, and the rarest are too narrow.
    specificity **= np.clip(np.sqrt(25 / max(theme_size, 1)), 0.3, 1)
    return float(specificity) * (1 if is_noun(term, language) else 0.25)
