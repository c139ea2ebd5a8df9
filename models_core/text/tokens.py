"""From text to sentences, words, lemmas, stems and parts of speech."""

import json
import lzma
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import sentencex

from models_core.text.language import stop_words

# Raise it when terms change in languages other than English, so that stored ones are made again.
OTHER_LANGUAGES_VERSION = 2

_LINE = regex.compile(r"[^\n]+")

URL = regex.compile(r"(?:https?://|www\.)\S+", regex.IGNORECASE)

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}\p{{Hangul}}]]"
# Letters that a segmenter has to cut into words.
_RUN = regex.compile(rf"[[{UNSPACED}]&&[\p{{L}}\p{{M}}\p{{N}}]]+|\p{{Hangul}}+", regex.VERSION1)
# A far quicker test, which Latin, Cyrillic and Arabic letters and their punctuation all fail.
_MAY_HAVE_RUNS = re.compile("[\u0e00-\u19ff\u2e80-\uffdc\U00020000-\U0003ffff]")
_WORD = regex.compile(
    rf"(?:\p{{Lu}}\.){{2,}}|{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|{_RUN.pattern}",
    regex.VERSION1,
)
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_NEEDLESS_SPACE = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_ENGLISH_CLITIC = regex.compile(r"'(?:s|re|ve|ll|d|m)$", regex.IGNORECASE)
_LONGEST_TERM = 40
# Threads that start together would each load the dictionary.
_lemmatizing = threading.Lock()

_HAN_NUMBER = re.compile("[〇零一二两兩三四五六七八九十百千万萬亿億几幾]{2,}.?")
# Endings of an infinitive, each with those that a verb's imperfect has in its place.
_IMPERFECTS = {
    "es": {"ar": ["aba"], "er": ["ía"], "ir": ["ía"]},
    "fr": {"er": ["ait", "eait"], "ir": ["ait", "issait"], "re": ["ait"]},
    "it": {"are": ["ava"], "ere": ["eva"], "ire": ["iva"]},
    "pt": {"ar": ["ava"], "er": ["ia"], "ir": ["ia"]},
}
_RUSSIAN_NON_NOUN = re.compile("(?:[аеиыуя]ть|ться|[йс]ти|ый|[кнчшщ]ий|ской)$")

NOUN, ADJECTIVE, OTHER = range(3)


class Span(NamedTuple):
    start: int
    end: int


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """Every sentence's offsets, in order, without the space around it.

    A line break always ends a sentence, because headings and list items have no full stop.
    """
    spans = []
    for line in _LINE.finditer(text):
        for found in sentencex.get_sentence_boundaries(language, line.group()):
            start, end = line.start() + found["start_index"], line.start() + found["end_index"]
            raw = text[start:end]
            if sentence := raw.strip():
                start += raw.index(sentence)
                spans.append(Span(start, start + len(sentence)))
    return spans


def sentences(text: str, language: str = "en") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def words(text: str) -> list[str]:
    """The words and numbers of a text as they are written, without its links."""
    found = _WORD.findall(URL.sub(" ", text))
    if text.isascii() or not _MAY_HAVE_RUNS.search(text):
        return found
    from models_core.text.segmentation import (
        has_kana,
        segment,
    )  # Its word lists are slow to import.

    japanese = has_kana(text)
    return [
        word for run in found for word in (segment(run, japanese) if _RUN.match(run) else [run])
    ]


def is_unspaced(word: str) -> bool:
    """Whether a word's script is written without spaces."""
    return not word.isascii() and bool(_UNSPACED.match(word))


def joined(phrase: Iterable[str]) -> str:
    """Words as a phrase, with spaces where their script has them."""
    return _NEEDLESS_SPACE.sub("", " ".join(phrase))


@lru_cache(maxsize=1 << 18)
def term(word: str, language: str = "en") -> str | None:
    """A word's lower-case lemma, or None for a stop word."""
    word = word.replace("’", "'")
    if language == "en":
        if word.lower().endswith("n't"):
            return None
        word = _ENGLISH_CLITIC.sub("", word)
    if not word.isascii() and _RUN.match(word):
        from models_core.text.segmentation import is_grammar, simplified

        if is_grammar(word):
            return None
        word = simplified(word) if language == "zh" else word
    stops = stop_words(language)
    if word.lower() in stops or not 1 < len(word) <= _LONGEST_TERM:
        return None
    lemma = _lemma(word, language).lower()
    return None if lemma in stops else lemma


def terms(text: str, language: str = "en") -> list[str]:
    """The lemmas of a text in order, without stop words."""
    return [found for word in words(text) if (found := term(word, language))]


def stem(term: str, letters: int = 6) -> str:
    """A prefix stem: crude, but it joins "regulator" and "regulation" in any language."""
    return term[:letters]


def ngrams(tokens: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    """Each run of `length` consecutive tokens, in order."""
    return zip(*(tokens[start:] for start in range(length)), strict=False)


def _lemma(word: str, language: str) -> str:
    import simplemma  # Slow to import, and most commands never need it.

    try:
        with _lemmatizing:
            return simplemma.lemmatize(word, lang=language)
    except ValueError:  # No dictionary for this language.
        return word


def _is_known(word: str, language: str) -> bool:
    import simplemma

    with _lemmatizing:
        return simplemma.is_known(word, lang=language)


def is_number(word: str) -> bool:
    return word[0].isdigit() or bool(_HAN_NUMBER.fullmatch(word))


def is_noun(word: str, language: str) -> bool:
    """Only English and Chinese have a tagger. Elsewhere a word passes unless its form says no."""
    if language == "en":
        return word_class(word) == NOUN
    if _RUN.match(word):
        from models_core.text import segmentation

        return segmentation.is_noun(word, language)
    if language == "de":  # A noun keeps its capital. An infinitive does too, but has a participle.
        is_verb = word.islower() and word.endswith("n") and _is_known(word + "d", language)
        return _lemma(word.capitalize(), language)[0].isupper() and not is_verb
    lemma = _lemma(word, language)
    if language == "ru":
        return not _RUSSIAN_NON_NOUN.search(lemma)
    return not any(
        _is_known(lemma.removesuffix(infinitive) + ending, language)
        for infinitive, endings in _IMPERFECTS.get(language, {}).items()
        if lemma.endswith(infinitive)
        for ending in endings
    )


def word_class(word: str) -> int:
    """An English word's part of speech: its commonest tag, else a guess from its ending."""
    # Within a sentence a capital marks a name, whatever the word means in lower case.
    if (listed := _lexicon().get(word)) is not None:
        return listed
    if word.islower() and word.endswith(("ed", "ing", "ly")):
        return OTHER
    return NOUN


@cache
def _lexicon() -> dict[str, int]:
    """The exceptions to the guess, from Brill's lexicon: see lexicon/README.md."""
    lists = json.loads(lzma.decompress((Path(__file__).parent / "lexicon/en.json.xz").read_bytes()))
    classes = {"nouns": NOUN, "adjectives": ADJECTIVE, "others": OTHER}
    return {word: classes[name] for name, listed in lists.items() for word in listed}
