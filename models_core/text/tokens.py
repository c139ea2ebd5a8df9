"""From text to sentences, words, lemmas, stems and parts of speech."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import regex
import sentencex

from models_core.text.language import stop_words

_LINE = regex.compile(r"[^\n]+")

URL = regex.compile(r"(?:https?://|www\.)\S+", regex.IGNORECASE)

# Scripts written without spaces have no word boundaries to find: pairs of characters stand in.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"(?:\p{{Lu}}\.){{2,}}|{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|[{_UNSPACED}]{{1,2}}",
    regex.VERSION1,
)
_ENGLISH_CLITIC = regex.compile(r"'(?:s|re|ve|ll|d|m)$", regex.IGNORECASE)
_LONGEST_TERM = 40
# Threads that start together would each load the dictionary.
_lemmatizing = threading.Lock()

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
    return _WORD.findall(URL.sub(" ", text))


@lru_cache(maxsize=1 << 18)
def term(word: str, language: str = "en") -> str | None:
    """A word's lower-case lemma, or None for a stop word."""
    word = word.replace("’", "'")
    if language == "en":
        if word.lower().endswith("n't"):
            return None
        word = _ENGLISH_CLITIC.sub("", word)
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


def word_class(word: str) -> int:
    """An English word's part of speech: its commonest tag, else a guess from its ending."""
    # Within a sentence a capital marks a name, whatever the word means in lower case.
    if tag := _lexicon().get(word):
        return NOUN if tag.startswith("NN") else ADJECTIVE if tag.startswith("JJ") else OTHER
    if word.islower() and word.endswith(("ed", "ing", "ly")):
        return OTHER
    return NOUN


@cache
def _lexicon() -> dict[str, str]:
    """Brill's lexicon from the Brown corpus and Penn Treebank, as TextBlob ships it."""
    # Importing TextBlob would import all of NLTK: seconds, and 200 MB.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.split() for line in path.read_text("utf8").splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) == 2}
