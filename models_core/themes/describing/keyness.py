"""Keyness of the terms that comments use and their articles do not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from models_core.text import tokens
from models_core.themes.describing.phrases import (
    WORDS_PER_TERM,
    Phrase,
    display_phrase,
    general_frequency,
)
from models_core.themes.texts import Texts

_FEWEST_COMMENTS = 3
_TOO_COMMON = 3e-4  # of all words in general use: "people" and "money", but not "China"
_LEAST_LIFT = 12  # times as frequent as in general use
_LEAST_UNPROMPTED = 0.75  # of the comments with a term, those whose own article lacks it


class Raised(NamedTuple):
    phrase: str
    comments: list[int]  # positions of those that use it although their article does not


def raised_by_readers(
    comments: Texts, articles: Iterable[tuple[str, Sequence[int]]], count: int = 8
) -> list[Raised]:
    """`articles` gives each article's text with the positions of its comments."""
    unprompted: defaultdict[str, list[int]] = defaultdict(list)
    mentions: defaultdict[str, int] = defaultdict(int)
    for text, positions in articles:
        words = tokens.words(text)
        article_terms = {tokens.term(word, comments.language) or "" for word in set(words)}
        spelled = {term.replace("-", "") for term in article_terms}  # A lemma may have a hyphen.
        covered = set(map(tokens.stem, spelled))
        # "Wi-Fi" covers "wifi", and "health care" covers "healthcare".
        pairs = set(map(str.lower, map("".join, pairwise(words))))
        for position in positions:
            if comments.languages[position] != comments.language:
                continue  # Any word of another language is new to the article.
            terms = comments.terms[position]
            # The other way round: the article's "WiFi" covers both parts of "wi-fi".
            parts = {part for two in pairwise(terms) if "".join(two) in spelled for part in two}
            for term in set(terms):
                mentions[term] += 1
                plain = term.replace("-", "")
                if not (tokens.stem(plain) in covered or plain in pairs or term in parts):
                    unprompted[term].append(position)

    word_count = WORDS_PER_TERM * sum(map(len, comments.terms))
    keyness = {}
    for term, positions in unprompted.items():
        if len(positions) >= max(_FEWEST_COMMENTS, _LEAST_UNPROMPTED * mentions[term]):
            usual = general_frequency(term, comments.language)
            lift = len(positions) / word_count / usual
            if lift >= _LEAST_LIFT and usual < _TOO_COMMON:
                keyness[term] = len(positions) * log(lift)

    phrases: list[Phrase] = []
    raised: list[Raised] = []
    for term in sorted(keyness, key=lambda term: (-keyness[term], term)):
        if len(raised) == count:
            break
        if not any(phrase.has(term) for phrase in phrases):
            positions = sorted(unprompted[term])
            having = [comments.texts[position] for position in positions]
            phrase = display_phrase(term, having, comments.language)
            if phrase:
                phrases.append(phrase)
                raised.append(Raised(phrase.written, positions))
    return sorted(raised, key=lambda each: -len(each.comments))
