"""Words as written, and the terms that models count."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
import simplemma

from models_core.text.stopwords import stop_words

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
    try:
        with _lemmatizing:
            return simplemma.lemmatize(word, lang=language)
    except ValueError:  # No dictionary for this language.
        return word
