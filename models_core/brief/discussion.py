"""What the brief takes and what it gives."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

Kind = Literal["question", "criticism", "experience", "abuse"]
KINDS = get_args(Kind)


class Post(NamedTuple):
    """A comment, with what the linker has found out about it."""

    text: str
    terms: Mapping[str, float]
    """Each distinct term with its IDF."""
    spans: Sequence[tuple[int, int]]
    """Where its sentences start and end."""
    sentence_vectors: np.ndarray  # (spans, dimensions)
    reader: Hashable
    is_reply: bool
    is_off_topic: bool
    place: tuple[int, float] | None
    """The article's sentence that it is shown beside, and the probability that this is right."""


@dataclass(frozen=True)
class Discussion:
    """Without an encoder, every vector has no dimensions."""

    language: str
    article: str
    article_vectors: np.ndarray  # (sentences, dimensions)
    posts: Sequence[Post]
    vectors: np.ndarray  # (posts, dimensions)

    @cached_property
    def centre(self) -> np.ndarray:
        return self.vectors.mean(axis=0)

    @cached_property
    def term_counts(self) -> Counter[str]:
        """How many comments use each term."""
        return Counter(term for post in self.posts for term in post.terms)


class Highlight(NamedTuple):
    """How well a comment fits one shortlist."""

    score: float
    """From 0 to 1."""
    phrase: tuple[int, int] | None = None
    """If it is listed: where the telling phrase starts and ends in its text."""


class Point(NamedTuple):
    """A view that recurs, in one reader's own sentence."""

    comment: int
    quotation: tuple[int, int]
    """Where that sentence starts and ends in the comment's text."""
    sentence: int | None
    """The passage that it concerns. None if its comments gather around no one passage."""
    members: tuple[int, ...]
    """The comments like it, the quoted one first and then the closest."""
    text: str = ""
    """The point as a plain sentence. Only a language model writes one."""
