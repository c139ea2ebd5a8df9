"""The one encoder of this process, and the form in which its vectors are stored."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

if TYPE_CHECKING:
    from models_core.encoder import Encoder

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_RETRY = 600
_MEANWHILE = (
    "Until it is back, articles and stories that it has analysed are not updated, and others are "
    "analysed by words alone. TOPICSITE_ENCODER=none uses words for all."
)

_lock = threading.Lock()
_loaded: dict[str, "Encoder"] = {}
_retry_at: dict[str, float] = {}

_STORED = np.dtype("<f2")  # Half precision is still finer than the int8 model itself.


def current_encoder() -> "Encoder | None":
    """None if it is switched off, or cannot be downloaded just now."""
    name = settings.ENCODER
    if is_switched_off():
        return None

    from models_core.encoder import Encoder, EncoderUnavailable

    with _lock:
        if name not in _loaded and time.monotonic() >= _retry_at.get(name, 0):
            try:
                _loaded[name] = Encoder(name)
            except EncoderUnavailable as error:
                logger.warning("%s %s", error, _MEANWHILE)
                _retry_at[name] = time.monotonic() + _SECONDS_BEFORE_RETRY
        return _loaded.get(name)


def is_switched_off() -> bool:
    return settings.ENCODER.lower() == "none"


def is_missing() -> bool:
    """Configured but unavailable. Its stored results are then kept, not redone by words alone."""
    return not is_switched_off() and current_encoder() is None


def pack(vector: np.ndarray) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(packed: Sequence[bytes | memoryview]) -> np.ndarray:
    """One or more stored vectors of one length: float32 (vectors, dimensions)."""
    return np.frombuffer(b"".join(packed), _STORED).reshape(len(packed), -1).astype(np.float32)
