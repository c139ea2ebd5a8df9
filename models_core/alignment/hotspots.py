"""Where the comments gather, and a few that stand for the rest. Needs only numpy."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from models_core.text.quotations import strip_quotations
from models_core.text.tfidf import document_frequency, idf, tfidf, unit_rows

_WORD = re.compile(r"\w{4,}")
_CONSIDERED = 200
_SAME = 0.9
_READABLE_CHARACTERS = 80, 600


def heat(links: Iterable[Sequence[int]], sentence_count: int) -> np.ndarray:
    """Each comment spreads one unit equally over the sentences it links to: (sentence_count,)."""
    total = np.zeros(sentence_count)
    for sentences in links:
        for sentence in sentences:
            total[sentence] += 1 / len(sentences)
    return total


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
