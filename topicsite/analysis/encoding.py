"""The one encoder of this process."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from models_core.encoder import Encoder

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_RETRY = 600

_lock = threading.Lock()
_loaded: dict[str, "Encoder"] = {}
_retry_at: dict[str, float] = {}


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
                logger.warning("%s Until it is there, analyses use words alone.", error)
                _retry_at[name] = time.monotonic() + _SECONDS_BEFORE_RETRY
        return _loaded.get(name)


def is_switched_off() -> bool:
    return settings.ENCODER.lower() == "none"
