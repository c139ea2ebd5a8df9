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
_MEANWHILE = (
    "Until it is back, articles and stories that it has analysed are not updated, and others are "
    "analysed by words alone. TOPICSITE_ENCODER=none uses words for all."
)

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
                logger.warning("%s %s", error, _MEANWHILE)
                _retry_at[name] = time.monotonic() + _SECONDS_BEFORE_RETRY
        return _loaded.get(name)


def is_switched_off() -> bool:
    return settings.ENCODER.lower() == "none"


def is_missing() -> bool:
    """Wanted but out of reach, which is no reason to replace its results with weaker ones."""
    return not is_switched_off() and current_encoder() is None
