"""The query language, and the folding that makes a text and a query comparable.

Texts are cut into tokens here and nowhere else, so every database finds the same records.

Chinese, Japanese, Korean and Thai are indexed letter by letter. So a word is found inside a
compound or before a particle, and the index does not depend on a segmenter's release. The query is
what gets cut into words.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from models_core.text.tokens import term, words
from topicsite.support.errors import UserError

MOST_CHARACTERS, MOST_WORDS, DEEPEST = 1000, 100, 10
LONGEST_WORD = 100
# The matches of each prefix are merged in memory.
SHORTEST_PREFIX, MOST_PREFIXES, MOST_OF_ONE_PREFIX = 3, 30, 3

# Thai and Lao, Myanmar, Khmer, kana and Han, Hangul.
_BY_LETTER = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_LETTER = re.compile(_BY_LETTER)
_KOREAN = re.compile("[\uac00-\ud7a3]")
# Folding puts a space on each side of such a letter, so a third means that something parts two.
# A pattern that starts with plain characters is found far more quickly.
_PARTED = re.compile(f"   (?<={_BY_LETTER}   ) *(?={_BY_LETTER})")
_NOT_ASCII = re.compile("[^\0-\x7f]+")
_ASCII = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "'" else 32 for byte in range(256)
).lower()
_SPELLINGS = {"’": "'", "ʼ": "'", "\u0131": "i", "\u0640": ""}
_OWN_LETTERS = "йїў"
"""Letters of the Cyrillic alphabets, though Unicode sees an accent in them."""
_DASH = re.compile(r"(?<!\S)-+(?!\S)")
_PIECE = re.compile(r'[-()]|["“„«][^"“”»]*["“”»]?\*?|[^\s()]+')


class _Folded(dict[int, str]):
    """For `str.translate`: a character without its case and accent, or a space."""

    def __missing__(self, code: int) -> str:
        letter = chr(code).casefold()
        kind = unicodedata.category(chr(code))
        if letter in _SPELLINGS or letter in _OWN_LETTERS:
            folded = _SPELLINGS.get(letter, letter)
        elif kind[0] not in "LM" and kind != "Nl" and not letter.isdigit():
            folded = "" if kind == "Cf" else " "
        elif _LETTER.match(letter):
            folded = "".join(f" {each} " for each in unicodedata.normalize("NFKC", letter))
        else:
            folded = "".join(map(_unaccented, unicodedata.normalize("NFKD", letter).casefold()))
        if len(self) < 2**16:
            self[code] = folded
        return folded


def _unaccented(letter: str) -> str:
    if unicodedata.category(letter)[0] == "M":  # In the scripts of South Asia, marks are vowels.
        return letter if "\u0900" <= letter <= "\u0dff" else ""
    return letter if letter.isalnum() else " "


_FOLDED = _Folded()


def fold(text: str) -> str:
    """A text's tokens, with one or more spaces between them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        # Either way gives the same. Most English has only a few curly quotes to replace.
        if len(text.encode()) < 1.05 * len(text):
            text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDED), text)
        else:
            text = text.translate(_FOLDED)
    # "Trump" is in "Trump's", but "won" is not in "won't".
    return text.encode().translate(_ASCII).decode().replace("n't", "nʼt").replace("'", " ")


def indexed(text: str) -> str:
    """As `fold`, with a digit after a letter that is parted from the next, as by a comma.

    A phrase then finds such letters side by side only where they are.
    """
    folded = fold(text)
    return folded if folded.isascii() else _PARTED.sub("0 ", folded)


class Token(NamedTuple):
    text: str
    is_prefix: bool = False


class Phrase(NamedTuple):
    tokens: tuple[Token, ...]

    @property
    def pattern(self) -> str:
        """For Python and PostgreSQL, in an `indexed` text with a space at each end."""
        return " +".join(text + "[^ ]*" * is_prefix for text, is_prefix in self.tokens)


@dataclass(frozen=True)
class AllOf:
    wanted: tuple["Node", ...]
    unwanted: tuple["Node", ...] = ()


@dataclass(frozen=True)
class AnyOf:
    options: tuple["Node", ...]


Node = Phrase | AllOf | AnyOf


class Piece(NamedTuple):
    text: str
    is_match: bool


@dataclass(frozen=True)
class Query:
    """An index can only take matches away from others, so a negation stands at the very top."""

    root: Node
    is_negated: bool = False

    @classmethod
    def parse(cls, text: str) -> "Query":
        """Raises a `UserError` that says what cannot be read."""
        if len(text) > MOST_CHARACTERS:
            raise UserError(f"A search can have {MOST_CHARACTERS:,} characters at most.")
        return _Parser(text).whole()

    @cached_property
    def _wanted(self) -> re.Pattern[str]:
        phrases = sorted(_phrases(self.root, not self.is_negated), key=lambda p: -len(p.tokens))
        return re.compile(f" ({'|'.join(each.pattern for each in phrases) or '(?!)'})(?= )")

    def count_in(self, text: str) -> int:
        return len(self._wanted.findall(f" {indexed(text)} "))

    def first_place(self, text: str) -> int:
        """Of a wanted word in a text that is in NFC, or else 0."""
        return next((start for start, _ in self._spans(text)), 0)

    def pieces(self, text: str) -> list[Piece]:
        """The text, cut at the edges of the wanted words for a template to mark them."""
        text = unicodedata.normalize("NFC", text)
        edges = [0, *(edge for span in self._spans(text) for edge in span), len(text)]
        cut = (text[start:end] for start, end in pairwise(accumulate(edges, max)))
        return [Piece(piece, bool(at % 2)) for at, piece in enumerate(cut) if piece]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        # As `indexed`, but as long as the folded text, so that places can be traced back.
        folded = _PARTED.sub(lambda gap: "0".ljust(len(gap[0])), fold(text))
        letter_ends = accumulate(map(len, map(_FOLDED.__getitem__, map(ord, text))))
        passed = [0]
        for found in self._wanted.finditer(f" {folded} "):
            start, end = found.start(1) - 1, found.end(1) - 1
            while passed[-1] < end and (more := list(islice(letter_ends, 256))):
                passed += more
            yield bisect_right(passed, start) - 1, bisect_left(passed, end)


def _phrases(node: Node, is_wanted: bool) -> Iterator[Phrase]:
    """Those whose presence helps a text to match."""
    if isinstance(node, Phrase):
        yield from [node] * is_wanted
    elif isinstance(node, AnyOf):
        for option in node.options:
            yield from _phrases(option, is_wanted)
    else:
        for part in node.wanted + node.unwanted:
            yield from _phrases(part, is_wanted == (part in node.wanted))


def _negated(query: Query) -> Query:
    return Query(query.root, not query.is_negated)


def _all_of(parts: list[Query]) -> Query:
    wanted = tuple(part.root for part in parts if not part.is_negated)
    unwanted = tuple(part.root for part in parts if part.is_negated)
    if len(parts) == 1:
        return parts[0]
    return Query(AllOf(wanted, unwanted)) if wanted else Query(AnyOf(unwanted), is_negated=True)


def _any_of(parts: list[Query]) -> Query:
    return _negated(_all_of([_negated(part) for part in parts]))


class _Parser:
    """Recursive descent. OR binds last, so `a b OR c` is `(a b) OR c`."""

    def __init__(self, text: str) -> None:
        readable = text.encode(errors="replace").decode()
        pieces = _PIECE.findall(_DASH.sub(" ", readable))
        self.pieces: list[str] = ["", *reversed(pieces)]
        self.tokens: list[Token] = []

    def whole(self) -> Query:
        query = self._alternatives(0)
        if self.pieces[-1]:
            raise UserError("This search closes a bracket that it did not open.")
        if len(self.tokens) > MOST_WORDS:
            raise UserError(f"A search can have {MOST_WORDS} words at most.")
        stars = Counter(t for t in self.tokens if t.is_prefix and not _LETTER.match(t.text))
        if stars.total() > MOST_PREFIXES or max(stars.values(), default=0) > MOST_OF_ONE_PREFIX:
            raise UserError(
                f"A search can have {MOST_PREFIXES} stars at most, "
                f"and {MOST_OF_ONE_PREFIX} after the same word."
            )
        return query

    def _take(self, *pieces: str) -> bool:
        return self.pieces[-1] in pieces and bool(self.pieces.pop())

    def _alternatives(self, depth: int) -> Query:
        options = [self._sequence(depth)]
        while self._take("OR"):
            options.append(self._sequence(depth))
        if all(options):
            return _any_of(list(map(_all_of, options)))
        if len(options) > 1:
            raise UserError("OR needs a word on each side.")
        raise UserError("Brackets need a word inside." if depth else "Give a word to search for.")

    def _sequence(self, depth: int) -> list[Query]:
        parts: list[Query] = []
        while self.pieces[-1] not in ("", ")", "OR"):
            if self._take("AND") and (not parts or self.pieces[-1] in ("", ")", "OR", "AND")):
                raise UserError("AND needs a word on each side.")
            if part := self._part(depth):
                parts.append(part)
        return parts

    def _part(self, depth: int) -> Query | None:
        """None for punctuation that stands alone, such as an ampersand."""
        is_negated = False
        while self._take("NOT", "-"):
            is_negated = not is_negated
            if self.pieces[-1] in ("", ")", "OR", "AND"):
                raise UserError("A minus or NOT needs a word after it.")
        if not self._take("("):
            part = self._words(self.pieces.pop(), is_negated)
        elif depth == DEEPEST:
            raise UserError(f"Brackets can be {DEEPEST} deep at most.")
        else:
            part = self._alternatives(depth + 1)
            if not self._take(")"):
                raise UserError("This search opens a bracket that it does not close.")
        return _negated(part) if part and is_negated else part

    def _words(self, piece: str, is_negated: bool) -> Query | None:
        is_quoted = piece[0] in '"“„«'
        if is_quoted and (len(piece.rstrip("*")) < 2 or piece.rstrip("*")[-1] not in '"“”»'):
            raise UserError("This search opens a quotation mark that it does not close.")
        texts = [piece] if is_quoted or is_negated else _separate_words(piece)
        phrases = [phrase for text in texts if (phrase := _phrase(text)).tokens]
        self.tokens += [token for phrase in phrases for token in phrase.tokens]
        return _all_of(list(map(Query, phrases))) if phrases else None


def _phrase(text: str) -> Phrase:
    tokens: list[Token] = []
    *starred, last = text.split("*")
    for stem, rest in zip(starred, [*starred, last][1:], strict=True):
        if not fold(stem[-1:]).strip() or fold(rest[:1]).strip():
            raise UserError("A star can only end a word, as in vaccin*.")
        *before, prefix = _tokens(stem)
        if len(prefix.text) < SHORTEST_PREFIX and not _LETTER.match(prefix.text):
            raise UserError(f"A star needs at least {SHORTEST_PREFIX} letters before it.")
        tokens += [*before, Token(prefix.text, is_prefix=True)]
    return Phrase((*tokens, *_tokens(last)))


def _tokens(text: str) -> list[Token]:
    """A letter of a script without spaces may be parted from the next where the query parts it."""
    found = indexed(text).split()
    if any(len(each) > LONGEST_WORD for each in found):
        raise UserError(f"A word can have {LONGEST_WORD} letters at most.")
    return [
        Token(each[0], len(each) > 1 or at == len(found)) if _LETTER.match(each) else Token(each)
        for at, each in enumerate(found, 1)
    ]


def _separate_words(text: str) -> list[str]:
    """The words of what was typed without spaces; a Korean word without its particle."""
    if not _LETTER.search(text) or "*" in text or not (found := words(text)):
        return [text]
    if _KOREAN.search(text) and len(found) > 1 and not term(found[-1], "ko"):
        return [text[: text.rfind(found[-1])] if term(found[-2], "ko") else text]
    # A letter by itself would be found nearly anywhere.
    return found if min(map(len, found)) > 1 and "".join(found) == text else [text]
