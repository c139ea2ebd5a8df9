"""What the encoder says of a thread, packed so that it can be stored and no text is encoded twice.

A comment's token vectors would take some 20 kB, so only how they match the article is kept. The
linker always reads the packed form: a result is the same whether or not its texts were stored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_core.text.tfidf import unit_rows

VERSION = 1
"""Raise it when the packing, or what is packed, changes. All texts are then encoded again."""

_MATCHED_SENTENCES = 32
# For each dimension of a passage's difference from its comment, which is about normal. The step
# is in standard deviations, and has the least squared error (Max, 1960).
_PASSAGE_BITS, _PASSAGE_STEP = 3, 0.586
_PLACES = np.arange(_PASSAGE_BITS, dtype=np.uint8)[:, None, None]
_MIDDLE = (2**_PASSAGE_BITS - 1) / 2


class Encoding(NamedTuple):
    """One comment's."""

    vector: bytes
    """The pooled vector, as `pack_vectors` gives it."""
    details: bytes


class Encodings(NamedTuple):
    """A thread's, as far as they are known."""

    article: bytes
    """The title's vector and each sentence's, or empty."""
    slots: Sequence[int]
    """A number for each sentence, by which the comments' encodings know it through edits."""
    comments: Sequence[Encoding | None]


class Details(NamedTuple):
    spans: Sequence[tuple[int, int]]
    """Where the comment's own sentences start and end."""
    passages: np.ndarray  # (spans, dimensions): their unit vectors
    matches: np.ndarray  # (features, the article's sentences): the first is the best guide
    overall: np.ndarray  # (features,)


def pack_vectors(vectors: np.ndarray) -> bytes:
    """A byte a dimension. Only the directions are kept."""
    largest = abs(vectors).max(axis=-1, keepdims=True).clip(1e-12)
    return (vectors * (127 / largest)).round().astype(np.int8).tobytes()


def unpack_vectors(packed: bytes | memoryview, count: int) -> np.ndarray:
    """Unit vectors: float32 (count, dimensions)."""
    return unit_rows(np.frombuffer(packed, np.int8).reshape(count, -1).astype(np.float32))


def pack(vector: np.ndarray, details: Details, slots: np.ndarray) -> Encoding:
    spans, passages, matches, overall = details
    cosines = passages @ vector
    differences = unit_rows(passages - cosines[:, None] * vector) * len(vector) ** 0.5
    levels = np.rint(differences / _PASSAGE_STEP + _MIDDLE).clip(0, 2 * _MIDDLE).astype(np.uint8)

    # The sentences that it matches least share one last column, which holds their mean.
    order = np.argsort(-matches[0], kind="stable")
    kept, rest = order[:_MATCHED_SENTENCES], order[_MATCHED_SENTENCES:]
    kept = kept[np.argsort(slots[kept])]
    usual = matches[:, rest if len(rest) else order[len(order) // 2 :]].mean(axis=1, keepdims=True)
    table = np.hstack([matches[:, kept], usual])
    low, high = table.min(axis=1), table.max(axis=1)
    steps = np.rint((table - low[:, None]) * (255 / (high - low + 1e-9))[:, None])
    mask = np.packbits(np.bincount(slots[kept]))

    parts = [
        np.array([len(spans), len(matches), len(overall), len(mask)], "<u2"),
        np.array(spans, "<u2"),
        np.concatenate([cosines, low, high, overall]).astype("<f2"),
        mask,
        steps.astype(np.uint8),
        np.packbits(levels >> _PLACES & 1),
    ]
    return Encoding(pack_vectors(vector), b"".join(part.tobytes() for part in parts))


def unpack(encoding: Encoding, slots: np.ndarray) -> tuple[np.ndarray, Details]:
    """A sentence that is newer than the encoding counts as one that the comment hardly matches."""
    vector, data, end = unpack_vectors(encoding.vector, 1)[0], encoding.details, 0

    def read(kind: str, count: int) -> np.ndarray:
        nonlocal end
        found = np.frombuffer(data, kind, count, end)
        end += found.nbytes
        return found

    count, features, overall_count, mask_size = read("<u2", 4).tolist()
    spans = read("<u2", 2 * count).reshape(-1, 2).tolist()
    cosines, low, high, overall = (
        read("<f2", size).astype(np.float32) for size in (count, features, features, overall_count)
    )
    [kept] = np.unpackbits(read("u1", mask_size)).nonzero()
    steps = read("u1", features * (len(kept) + 1)).reshape(features, -1)
    columns = np.full(max(slots.max(), kept[-1]) + 1, len(kept))
    columns[kept] = np.arange(len(kept))
    matches = low[:, None] + steps[:, columns[slots]] * ((high - low) / 255)[:, None]

    shape = _PASSAGE_BITS, count, len(vector)
    bits = np.unpackbits(read("u1", -1), count=shape[0] * count * len(vector)).reshape(shape)
    differences = unit_rows((bits << _PLACES).sum(axis=0, dtype=np.float32) - _MIDDLE)
    sines = np.sqrt(np.maximum(1 - cosines**2, 0))
    passages = cosines[:, None] * vector + sines[:, None] * differences
    return vector, Details(list(map(tuple, spans)), passages, matches, overall)
