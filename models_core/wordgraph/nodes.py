"""What stands at the graph's nodes: all words, non-dictionary words or noun phrases."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import simplemma

from models_core.text import tokens
from models_core.text.spelling import display_spellings
from models_core.wordgraph.corpus import Corpus

_CAPITALISED_SHARE_OF_A_NAME = 0.8
_LANGUAGES_THAT_CAPITALISE_NOUNS = ("de", "lb")
_LONGEST_PHRASE = 4


class Nodes(NamedTuple):
    terms: list[str]  # what identifies a node from one run to the next
    labels: list[str]  # its commonest spelling
    node: np.ndarray  # (occurrences,), in reading order
    token: np.ndarray  # (occurrences,): where in the corpus each starts


def find_nodes(corpus: Corpus, kind: str) -> Nodes:
    if kind == "phrases":
        return _noun_phrases(corpus)
    term = corpus.term
    token = np.flatnonzero(_names(corpus)[term]) if kind == "names" else np.arange(len(term))
    return Nodes(corpus.terms, _labels(corpus), term[token], token)


def _labels(corpus: Corpus) -> list[str]:
    """Each term's spelling. Headlines and first words count little: capitals say nothing there."""
    weight = np.where(_is_mid_sentence(corpus), 1, 0.01)
    uses = np.bincount(corpus.spelling, weight, len(corpus.spellings))
    used = np.flatnonzero(uses)[::-1].tolist()
    terms, spellings = corpus.term_of_spelling[used].tolist(), [corpus.spellings[n] for n in used]
    labels = display_spellings(zip(terms, spellings, uses[used].tolist(), strict=True))
    return [labels.get(number, term) for number, term in enumerate(corpus.terms)]


def _is_mid_sentence(corpus: Corpus) -> np.ndarray:
    return ~corpus.opens_sentence & ~corpus.in_headline


def _names(corpus: Corpus) -> np.ndarray:
    """Which terms are missing from the dictionary or, like "Trump", are used only as names."""
    try:
        unknown = [not simplemma.is_known(term, lang=corpus.language) for term in corpus.terms]
    except ValueError:  # Without a dictionary for the language, every word is outside it.
        return np.ones(len(corpus.terms), bool)
    return np.array(unknown, bool) | proper_nouns(corpus)


def proper_nouns(corpus: Corpus) -> np.ndarray:
    """Which terms are nearly always capitalised inside a sentence, where that marks a name."""
    if corpus.language in _LANGUAGES_THAT_CAPITALISE_NOUNS:
        return np.zeros(len(corpus.terms), bool)
    capital = np.array([spelling[:1].isupper() for spelling in corpus.spellings])
    spelling = corpus.spelling[_is_mid_sentence(corpus)]
    term = corpus.term_of_spelling[spelling]
    uses = np.bincount(term, minlength=len(corpus.terms))
    capitalised = np.bincount(term, capital[spelling], len(corpus.terms))
    return capitalised > _CAPITALISED_SHARE_OF_A_NAME * uses


def _noun_phrases(corpus: Corpus) -> Nodes:
    """Runs of two or more adjectives and nouns that end in a noun.

    Only English has a tagger; in other languages any run of content words is a phrase.
    """
    classes = np.full(len(corpus.spellings), tokens.NOUN)
    if corpus.language == "en":
        classes[:] = [tokens.word_class(spelling) for spelling in corpus.spellings]
    word_class = classes[corpus.spelling]
    usable = word_class != tokens.OTHER
    continues = corpus.joined & usable & np.roll(usable, 1)
    is_noun, spellings = (word_class == tokens.NOUN).tolist(), corpus.spelling.tolist()
    term = corpus.term.tolist()

    numbers: dict[tuple[int, ...], int] = {}
    uses, occurrences = [], []
    for start, end in pairwise([*np.flatnonzero(~continues).tolist(), len(term)]):
        while end > start and not is_noun[end - 1]:
            end -= 1
        if 2 <= end - start <= _LONGEST_PHRASE:
            node = numbers.setdefault(tuple(term[start:end]), len(numbers))
            uses.append((node, tokens.joined(corpus.spellings[n] for n in spellings[start:end]), 1))
            occurrences.append((node, start))

    labels = list(display_spellings(uses).values())
    terms = [" ".join(corpus.terms[word] for word in phrase) for phrase in numbers]
    found = np.array(occurrences, np.int64).reshape(-1, 2)
    return Nodes(terms, labels, found[:, 0], found[:, 1])
