"""The part of a text that shows why it was found."""

import re
from typing import NamedTuple

from topicsite.corpus.search import Query

_LENGTH = 280
_LEAD_IN = 80
_ENDING = re.compile(r"(?<=\w{4})(?:ies|ing|ed|es|[esy])$", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    is_match: bool


def snippet(text: str, query: Query) -> list[Piece]:
    """The words around the first match, in pieces that the template escapes and marks."""
    text = " ".join(text.split())
    pattern = re.compile(rf"\b({'|'.join(map(_any_form, query.wanted))})\b", re.IGNORECASE)
    first = pattern.search(text)
    start = text.rfind(" ", 0, max(0, first.start() - _LEAD_IN)) + 1 if first else 0
    shown = text[start : start + _LENGTH]
    if start + _LENGTH < len(text):
        shown = shown.rsplit(" ", 1)[0] + " …"
    pieces = pattern.split("… " + shown if start else shown)
    return [Piece(piece, bool(at % 2)) for at, piece in enumerate(pieces) if piece]


def _any_form(phrase: str) -> str:
    """Roughly what the database's stemmer matches. It only decides what is marked."""
    stems = (re.escape(_ENDING.sub("", word)) for word in phrase.split())
    return r"\W+".join(rf"{stem}(?:ies|ied|ing|e[ds]?|[dsy])?" for stem in stems)
