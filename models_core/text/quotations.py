"""Telling what a comment quotes from what its writer says.

A blank line ends a paragraph, and a quoted paragraph starts with "> ".
"""

import re

from models_core.text.tokens import ngrams

_QUOTE_MARK = "> "
_SHORTEST_QUOTATION = 5  # in words
_WORD = re.compile(r"\w+")
_AFTER_QUOTATION = re.compile(r"^[\s.,;:!?…\"”’»)\]–—-]+")


def split_paragraphs(text: str) -> list[tuple[bool, str]]:
    """For each paragraph: whether it is quoted, and its text without the mark."""
    return [(p.startswith(_QUOTE_MARK), p.removeprefix(_QUOTE_MARK)) for p in text.split("\n\n")]


def strip_quotations(text: str, separator: str = "\n\n") -> str:
    """A comment without the paragraphs that it quotes, unless that is all of it."""
    paragraphs = split_paragraphs(text)
    own = separator.join(paragraph for is_quoted, paragraph in paragraphs if not is_quoted)
    return own or separator.join(paragraph for _, paragraph in paragraphs)


def strip_opening_repeat(text: str, sentence: str) -> str:
    """A comment that opens by repeating `sentence`, marked or not, from after the repeat."""
    opening = list(_WORD.finditer(text[: len(sentence) + 200]))
    quotable = set(ngrams(_WORD.findall(sentence.casefold()), _SHORTEST_QUOTATION))
    own = ngrams([word[0].casefold() for word in opening], _SHORTEST_QUOTATION)
    repeats = [at for at, ngram in enumerate(own) if ngram in quotable]
    # A few shared words, or ones that come late, are part of what the commenter has to say.
    if not repeats or repeats[0] > 3 or len(repeats) < min(4, len(quotable)):
        return text
    rest = _AFTER_QUOTATION.sub("", text[opening[repeats[-1] + _SHORTEST_QUOTATION - 1].end() :])
    return f"… {rest}" if len(rest) > 20 else text
