"""What the linker takes and what it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast, get_args

import numpy as np

from models_core.alignment.encodings import Encodings
from models_core.brief.discussion import Highlight, Kind, Point

Label = Literal["specific", "general", "irrelevant"]
Method = Literal["default", "sctm", "corrlda"]
METHODS = get_args(Method)


def check_method(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"The linking method must be one of {', '.join(METHODS)}, not {name!r}.")
    return cast(Method, name)


class Comment(NamedTuple):
    text: str
    """Plain text. A quoted paragraph starts with ">"."""
    parent: int | None = None
    """The position of the comment that this answers, if the thread has it."""
    is_reply: bool = False
    """True for a reply, even if its parent is absent."""
    author: str = ""
    """Any value that is equal for one reader's comments. Empty if unknown."""


@dataclass(frozen=True)
class Thread:
    """An article with its comments, in no particular order."""

    title: str
    sentences: Sequence[str]
    comments: Sequence[Comment]
    language: str = "en"
    encodings: Encodings | None = None
    """From an earlier analysis with the same encoder."""
    quoted: Sequence[int] | None = None
    """Given for an excerpt of a long thread: the comments that are quoted for its points. Those
    then stay the points, in this order, and no subjects are found."""


class Link(NamedTuple):
    sentence: int
    score: float


class Verdict(NamedTuple):
    label: Label
    relevance: float
    """From 0 to 1."""
    reason: str
    nearest: int | None
    """The likeliest sentence, whatever the label. None only if there is no sentence."""
    links: tuple[Link, ...]
    """Best first. Empty unless the label is "specific"."""
    near: Link | None = None
    """The sentence that it is shown beside, and the probability that it belongs within one sentence
    of there. For a specific comment, its first link's. None if it has no place in the margin."""
    stance: str | None = None
    """Towards the article's claim: "for", "against" or "neither". Only a language model tells."""


class Subject(NamedTuple):
    """One of the few topics that an article's sentences fall into."""

    words: tuple[str, ...]
    sentences: tuple[int, ...]
    comments: tuple[int, ...]


@dataclass(frozen=True)
class ThreadAnalysis:
    verdicts: Sequence[Verdict]
    """One for each comment, in order."""
    subjects: Sequence[Subject]
    model: str
    """Which classifier was used: "encoder", "words", "sctm" or "corrlda"."""
    comment_vectors: np.ndarray | None = None
    """The encoder's pooled vectors, if it was used: (comments, dimensions)."""
    points: Sequence[Point] = ()
    """Up to eight, the largest first. A comment is in at most one."""
    highlights: Sequence[Mapping[Kind, Highlight]] = ()
    """For each comment, one for each kind. Empty if this classifier has no shortlists."""
    encodings: Encodings | None = None
    """To store, and to give with the thread next time."""
