"""From a term, such as "tariff", to what a reader should see, such as "steel tariffs"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from models_core.text import tokens
from models_core.text.frequency import word_frequency, word_list
from models_core.text.spelling import display_spellings
from models_core.text.tokens import is_noun, stem

# Stop words, which the terms leave out, are about half of what people write.
WORDS_PER_TERM = 2
_RAREST = 1e-6  # where wordfreq's small lists end
_TEXTS_READ = 30
_LONGEST_PHRASE = 3
_CLAUSE_END = regex.compile(
    r"[,;:!?()\"“”/\n、。「」，！？：；（）،؛؟]|\.(?=\s|\p{Lu}\p{Ll})|\s[-–—]\s|—"
)
_FILLER_WORDS = frozenset(
    """afaik ago aka btw cheers damn dude edit folk folks fwiw guy stuff
    haha hah hey hmm huh iirc imho imo kinda lmao lol nah nope omg op sorta
    tbh ugh uh um wow wtf yep yup""".split()  # noqa: SIM905
)
_NUMBER_WORDS = frozenset(
    """two three four five six seven eight nine ten dozen twenty fifty
    hundred thousand million billion trillion""".split()  # noqa: SIM905
)
# Nouns that count, hedge or refer to the page. They can only be part of a phrase.
_EMPTY_NOUNS = _NUMBER_WORDS | frozenset(
    """amount bit bunch couple half percent person
    minute hour week fortnight month decade century moment today tomorrow yesterday
    kind sort type matter issue problem example reason idea point view opinion question answer
    article author comment link page paragraph post sentence story thread""".split()  # noqa: SIM905
)


class Phrase(NamedTuple):
    terms: tuple[str, ...]
    written: str

    def has(self, term: str) -> bool:
        return any(stem(term) == stem(own) for own in self.terms)


def general_frequency(term: str, language: str) -> float:
    """The term's share of all words in general use. Those that name nothing count as all."""
    is_empty = language == "en" and term in _EMPTY_NOUNS
    if is_empty or not term[0].isalpha() or tokens.is_number(term) or term in _FILLER_WORDS:
        return 1.0
    return max(word_frequency(term, language), _RAREST) if word_list(language) else _RAREST


def display_phrase(term: str, texts: Sequence[str], language: str) -> Phrase | None:
    """The longest noun phrase in which these texts usually have the term, in its usual spelling.

    None for a term that names nothing: a verb, or a unit such as "percent".
    """
    texts = texts[:_TEXTS_READ]
    uses = [use for text in texts for use in dict(_phrases_with(term, text, language)).items()]
    counts = Counter(terms for terms, _ in uses)
    usual = max(min(2, len(texts)), len(texts) / 2)
    choices = [terms for terms in counts if counts[terms] >= usual]
    if not choices:
        return None
    terms = max(choices, key=lambda terms: (len(terms), counts[terms]))
    # In this order the lower case wins a tie: a capital may only mark the start of a sentence.
    spellings = display_spellings((*use, 1) for use in sorted(uses, reverse=True))
    return Phrase(terms, spellings[terms])


def _is_noun_phrase(words: list[str], language: str) -> bool:
    if language != "en":
        return is_noun(words[-1], language)
    # The parts of a compound, as in "non-compete", say nothing about the whole.
    classes = [tokens.NOUN if "-" in word else tokens.word_class(word) for word in words]
    return classes[-1] == tokens.NOUN and tokens.OTHER not in classes


def _phrases_with(term: str, text: str, language: str) -> Iterator[Phrase]:
    """Each short noun phrase with the term that no stop word or number interrupts."""
    for clause in _CLAUSE_END.split(tokens.URL.sub("\n", text)):
        words = _compounds(clause)
        terms = [_terms_of(word, language) for word in words]
        for place in (place for place, own in enumerate(terms) if term in own):
            if place and words[place].islower() and _is_number(words[place - 1]):
                continue  # It is what the number counts.
            for start in range(max(0, place - _LONGEST_PHRASE + 1), place + 1):
                for end in range(place + 1, min(len(words), start + _LONGEST_PHRASE) + 1):
                    run = words[start:end]
                    is_phrase = all(terms[start:end]) and _is_noun_phrase(run, language)
                    if is_phrase and (written := _joined(run, clause)):
                        yield Phrase(tuple(chain.from_iterable(terms[start:end])), written)


def _compounds(clause: str) -> list[str]:
    """The words, with those such as "Wi-Fi" and "example.org" as one."""
    words: list[str] = []
    for word in tokens.words(clause):
        joined = (f"{words[-1]}{mark}{word}" for mark in "-." if words)
        if compound := next((each for each in joined if each in clause), ""):
            words.pop()
        words.append(compound or word)
    return words


def _terms_of(word: str, language: str) -> list[str]:
    if _is_number(word):
        return []
    parts = [word] if word.isalpha() else tokens.words(word)
    terms = (tokens.term(part, language) for part in parts)
    return [term for term in terms if term and term not in _FILLER_WORDS]


def _is_number(word: str) -> bool:
    return tokens.is_number(word) or word.lower() in _NUMBER_WORDS


def _joined(words: list[str], clause: str) -> str:
    """The words as the clause joins them: by a space, or by nothing."""
    return next((text for gap in (" ", "") if (text := gap.join(words)) in clause), "")
