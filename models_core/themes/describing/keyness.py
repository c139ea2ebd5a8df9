"""Keyness of the terms that comments use and their articles do not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from models_core.text import tokens
from models_core.text.tokens import is_noun
from models_core.themes.describing.phrases import (
    WORDS_PER_TERM,
    Phrase,
    display_phrase,
    general_frequency,
)
from models_core.themes.texts import Texts

_FEWEST_COMMENTS = 3
_ABOUT_THE_PAGE = {"article", "author", "comment", "link", "page", "post", "story", "thread"}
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
        article_terms = (tokens.term(word, comments.language) for word in set(tokens.words(text)))
        covered = {tokens.stem(term) for term in article_terms if term}
        for position in positions:
            if comments.languages[position] != comments.language:
                continue  # Any word of another language is new to the article.
            for term in set(comments.terms[position]):
                mentions[term] += 1
                if tokens.stem(term) not in covered:
                    unprompted[term].append(position)

    word_count = WORDS_PER_TERM * sum(map(len, comments.terms))
    keyness = {}
    for term, positions in unprompted.items():
        if len(positions) >= max(_FEWEST_COMMENTS, _LEAST_UNPROMPTED * mentions[term]):
            usual = general_frequency(term, comments.language)
            lift = len(positions) / word_count / usual
            if lift >= _LEAST_LIFT and usual < _TOO_COMMON and term not in _ABOUT_THE_PAGE:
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
            if is_noun(phrase.written.split()[-1], comments.language):
                phrases.append(phrase)
                raised.append(Raised(phrase.written, positions))
    return sorted(raised, key=lambda each: -len(each.comments))
