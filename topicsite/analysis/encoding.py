"""The encoder of each language, and the form in which vectors are stored."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from models_core.alignment.encodings import unpack_vectors
from models_core.text.language import UNKNOWN
from topicsite.support.progress import Progress, silent

if TYPE_CHECKING:
    from models_core.encoder import Encoder

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_RETRY = 600
_MEANWHILE = (
    "Until it is back, articles and stories that it has analysed are not updated, and others are "
    "analysed by words alone. Set %s=none to do without it."
)

_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
_loaded: dict[str, "Encoder"] = {}
_retry_at: dict[str, float] = {}

_STORED = np.dtype("<f2")  # Half precision is still finer than the int8 model itself.
BYTE_A_DIMENSION = b"\1"
"""Ends a comment's vector in the linker's smaller form. Its length is then odd."""


def current_encoder(language: str = "en", progress: Progress = silent) -> "Encoder | None":
    """Downloads it if need be. None if it is switched off, or cannot be loaded just now."""
    if not (name := encoder_name(language)):
        return None

    from models_core.encoder import Encoder, EncoderUnavailable

    def downloading(done: int, size: int) -> None:
        which = "English" if language == "en" else "multilingual"
        progress(f"Downloading the {which} text encoder, in MB", done // 10**6, size // 10**6)

    multilingual = name == settings.MULTILINGUAL_ENCODER
    with _locks[name]:
        if name not in _loaded and time.monotonic() >= _retry_at.get(name, 0):
            try:
                _loaded[name] = Encoder(name, multilingual=multilingual, downloading=downloading)
            except EncoderUnavailable as error:
                setting = "ENCODER" if language == "en" else "MULTILINGUAL_ENCODER"
                logger.warning(f"%s {_MEANWHILE}", error, f"TOPICSITE_{setting}")
                _retry_at[name] = time.monotonic() + _SECONDS_BEFORE_RETRY
        return _loaded.get(name)


def encoder_name(language: str = "en") -> str:
    """Empty if words alone are to be used. Switching the English one off switches both off."""
    name = settings.ENCODER if language == "en" else settings.MULTILINGUAL_ENCODER
    is_off = "none" in (name.lower(), settings.ENCODER.lower())
    return "" if is_off or language in ("", UNKNOWN) else name


def is_missing(language: str) -> bool:
    """Configured but unavailable. Its stored results are then kept, not redone by words alone."""
    return bool(encoder_name(language)) and current_encoder(language) is None


def has_failed(language: str) -> bool:
    """It was asked for, and is still unavailable. An encoder that nobody needs stays unloaded."""
    return encoder_name(language) in _retry_at and is_missing(language)


def pack(vector: np.ndarray) -> bytes:
    return vector.astype(_STORED).tobytes()


def dimensions_of(packed: bytes | memoryview) -> int:
    return len(packed) - 1 if len(packed) % 2 else len(packed) // _STORED.itemsize


def unpack(packed: Sequence[bytes | memoryview]) -> np.ndarray:
    """One or more stored vectors of one encoder: float32 (vectors, dimensions)."""
    in_bytes = np.array([len(each) % 2 for each in packed], bool)
    if not in_bytes.any():
        return np.frombuffer(b"".join(packed), _STORED).reshape(len(packed), -1).astype(np.float32)
    small = unpack_vectors(b"".join(v[:-1] for v in packed if len(v) % 2), int(in_bytes.sum()))
    vectors = np.empty((len(packed), small.shape[1]), np.float32)
    vectors[in_bytes] = small
    if not in_bytes.all():
        vectors[~in_bytes] = unpack([each for each in packed if not len(each) % 2])
    return vectors
