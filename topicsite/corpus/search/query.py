"""What a user typed, as phrases. No character of it reaches the database as an operator."""

from typing import NamedTuple

import regex

_PART = regex.compile(r'(-?)(?:["“„«]([^"“”»]*)["“”»]|(\S+))')
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_MOST_PHRASES = 30


class Query(NamedTuple):
    """A phrase is one or more words with a space between them."""

    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]

    @classmethod
    def parse(cls, typed: str) -> "Query":
        """All words must occur, "words in quotes" together, and a -word must not."""
        wanted: list[str] = []
        unwanted: list[str] = []
        for minus, quoted, bare in _PART.findall(typed)[:_MOST_PHRASES]:
            if words := _WORD.findall(quoted or bare):
                (unwanted if minus else wanted).append(" ".join(words))
        return cls(tuple(wanted), tuple(unwanted))

    def written(self, negation: str) -> str:
        wanted = [f'"{phrase}"' for phrase in self.wanted]
        return " ".join([*wanted, *(f'{negation}"{phrase}"' for phrase in self.unwanted)])
