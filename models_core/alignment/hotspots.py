"""Where the comments gather, and a few that stand for the rest. Needs only numpy."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from models_core.text.quotations import strip_quotations
from models_core.text.tfidf import document_frequency, idf, tfidf, unit_rows

_WORD = re.compile(r"\w{4,}")
_DEVIATIONS = 1.5
_LEAST_HEAT = 1.0  # The most that one reader can add.
_CONSIDERED = 200
_SAME = 0.9
_READABLE_CHARACTERS = 80, 600


class Heat(NamedTuple):
    """Each is (sentences,)."""

    heat: np.ndarray
    """The expected number of readers who discuss the sentence."""
    readers: np.ndarray
    """How many readers have a comment placed there."""
    stands_out: np.ndarray
    """Whether several readers gather there, and more than an even spread would bring."""


def heat(
    comments: Iterable[tuple[Sequence[tuple[int, float]], Hashable]], sentence_count: int
) -> Heat:
    """From each comment's places, as (sentence, probability), and its author.

    The places are a comment's links, or else its `near`. It adds the probability of its surest
    place, shared among them. A reader counts once at a sentence, by the comment that adds most.
    A comment without an author counts as a reader of its own.
    """
    added: dict[tuple[int, Hashable], float] = {}
    for number, (places, author) in enumerate(comments):
        probabilities = [probability for _, probability in places]
        for sentence, probability in places:
            share = max(probabilities) * probability / (sum(probabilities) or 1)
            key = sentence, (bool(author), author or number)
            added[key] = max(added.get(key, 0), share)
    sentences = np.array([sentence for sentence, _ in added], int)
    total = np.bincount(sentences, list(added.values()), sentence_count).astype(float)
    readers = np.bincount(sentences, minlength=sentence_count)
    # Scattered at random, the heat of a sentence would be about Poisson.
    even = total.sum() / max(sentence_count, 1)
    bar = max(even + _DEVIATIONS * even**0.5, _LEAST_HEAT)
    return Heat(total, readers, total > bar)


def representatives(
    texts: Sequence[str],
    scores: Sequence[float],
    vectors: np.ndarray | None = None,
    count: int = 3,
) -> list[int]:
    """The positions of up to `count` comments, typical of a hot-spot and unlike each other.

    `scores` are the comments' link scores. Without the encoder's `vectors`, words are compared.
    Each pick is the comment that best speaks for those not yet spoken for. Copies are left out.
    """
    considered = np.argsort(-np.asarray(scores, float), kind="stable")[:_CONSIDERED]
    own_texts = [strip_quotations(texts[number]).strip() for number in considered]
    if vectors is None:
        rows = _word_vectors(own_texts)
    else:
        rows = unit_rows(np.asarray(vectors, float)[considered])
    similar = np.maximum(rows @ rows.T, np.equal.outer(*[np.array(own_texts, object)] * 2))

    shortest, longest = _READABLE_CHARACTERS
    lengths = np.array([len(text) + 1 for text in own_texts])
    readable = np.minimum(lengths / shortest, longest / lengths).clip(max=1) ** 0.5
    merit = readable * (np.asarray(scores, float)[considered] + 0.1)
    covered = np.zeros(len(considered))
    picked: list[int] = []
    while len(picked) < count and (covered < _SAME).any():
        gains = merit * np.maximum(similar - covered, 0).sum(axis=1)
        best = int(np.where(covered < _SAME, gains, -np.inf).argmax())
        picked.append(int(considered[best]))
        covered = np.maximum(covered, similar[best])
    return picked


def _word_vectors(texts: Sequence[str]) -> np.ndarray:
    bags = [sorted(set(_WORD.findall(text[:2000].lower()))) for text in texts]
    columns: dict[str, int] = {}
    cells = [[columns.setdefault(word, len(columns)) for word in bag] for bag in bags]
    table = np.zeros((len(texts), len(columns)))
    for row, held in enumerate(cells):
        table[row, held] = 1
    frequency = document_frequency(table)
    # Smoothed heavily, since among a few comments the words that all of them use still matter.
    return tfidf(table, idf(frequency, len(texts), smoothing=frequency))
