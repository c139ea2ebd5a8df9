"""Encoder vectors as stored: half-precision, which is finer than the int8 model itself."""

from collections.abc import Sequence

import numpy as np

_STORED = np.dtype("<f2")


def pack(vector: np.ndarray) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(packed: Sequence[bytes | memoryview]) -> np.ndarray:
    """One or more stored vectors of one length: float32 (vectors, dimensions)."""
    return np.frombuffer(b"".join(packed), _STORED).reshape(len(packed), -1).astype(np.float32)
