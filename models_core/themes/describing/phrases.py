"""From a term, such as "tariff", to what a reader should see, such as "steel tariffs"."""

from collections import Counter
from collections.abc import Sequence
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


class Phrase(NamedTuple):
    terms: tuple[str, ...]
    written: str

    def has(self, term: str) -> bool:
        return any(stem(term) == stem(own) for own in self.terms)


def general_frequency(term: str, language: str) -> float:
    """The term's share of all words in general use. Numbers and fillers count as very common."""
    if not term[0].isalpha() or tokens.is_number(term) or term in _FILLER_WORDS:
        return 1.0
    return max(word_frequency(term, language), _RAREST) if word_list(language) else _RAREST


def display_phrase(term: str, texts: Sequence[str], language: str) -> Phrase:
    """The longest phrase in which these texts usually have the term, in its commonest spelling."""
    texts = texts[:_TEXTS_READ]
    uses = [use for text in texts for use in dict(_phrases_with(term, text, language)).items()]
    counts = Counter(terms for terms, _ in uses)
    usual = max(2, len(texts) / 2)
    choices = [terms for terms in counts if len(terms) == 1 or counts[terms] >= usual]
    if not choices:
        return Phrase((term,), term)
    terms = max(choices, key=lambda terms: (len(terms), counts[terms]))
    # In this order the lower case wins a tie: a capital may only mark the start of a sentence.
    spellings = display_spellings((*use, 1) for use in sorted(uses, reverse=True))
    return Phrase(terms, spellings[terms])


def _is_noun_phrase(words: list[str], language: str) -> bool:
    if language != "en" or len(words) == 1:
        return True
    return is_noun(words[-1], language) and tokens.OTHER not in map(tokens.word_class, words)


def _phrases_with(term: str, text: str, language: str) -> list[Phrase]:
    """The term itself, and each short noun phrase with it that no stop word interrupts."""
    found = []
    for clause in _CLAUSE_END.split(tokens.URL.sub("\n", text)):
        words = tokens.words(clause)
        terms = [tokens.term(word, language) or "" for word in words]
        terms = ["" if other in _FILLER_WORDS else other for other in terms]
        for place in (place for place, other in enumerate(terms) if other == term):
            for start in range(max(0, place - _LONGEST_PHRASE + 1), place + 1):
                for end in range(place + 1, min(len(words), start + _LONGEST_PHRASE) + 1):
                    run = words[start:end]
                    is_phrase = all(terms[start:end]) and _is_noun_phrase(run, language)
                    if is_phrase and (written := _joined(run, clause)):
                        found.append(Phrase(tuple(terms[start:end]), written))
    return found


def _joined(words: list[str], clause: str) -> str:
    """The words as the clause joins them (by a space, a hyphen or nothing)."""
    return next((text for gap in (" ", "-", "") if (text := gap.join(words)) in clause), "")
