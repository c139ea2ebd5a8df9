"""Arrays laid out for the processor's caches."""

import math

import numpy as np

from models_core.gibbs.lanes import LANES

_CACHE_LINE = 128  # Apple's, and the pair that others fetch together
_HUGE_PAGE = 2**21


def private_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Zeros that share no cache line with another array, which another core may be writing."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    # Large tables are read at random, and on small pages finding a row costs more than reading
    # it. numpy asks the system for huge pages from 4 MiB up; room that is never touched is free.
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 8 else _CACHE_LINE
    buffer = np.zeros(size + 3 * boundary, np.uint8)
    start = -buffer.ctypes.data % boundary + boundary
    return buffer[start : start + size].view(dtype).reshape(shape)


def padded_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """The same for a 32-bit type, with each row lengthened to whole vectors."""
    return private_zeros(*shape[:-1], math.ceil(shape[-1] / LANES) * LANES, dtype=dtype)


def padded_copy(values: np.ndarray) -> np.ndarray:
    """The values as float32, padded likewise."""
    copy = padded_zeros(*values.shape)
    copy[..., : values.shape[-1]] = values
    return copy
