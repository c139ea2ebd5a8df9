"""Taking turns at a host."""

import threading
import time
from typing import Protocol


class Pacer(Protocol):
    """Remembers when each host may next be asked. Fetchers that share one are polite together."""

    def take_turn(self, host: str, gap: float) -> float:
        """Return 0 and close the host for `gap` seconds, or return the seconds until it opens."""

    def hold(self, host: str, seconds: float) -> None:
        """Keep the host closed for at least `seconds` from now."""


class LocalPacer:
    """Paces the threads of one process."""

    def __init__(self) -> None:
        self._opens_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take_turn(self, host: str, gap: float) -> float:
        with self._lock:
            now = time.monotonic()
            wait = max(self._opens_at.get(host, now) - now, 0)
            if not wait:
                self._opens_at[host] = now + gap
            return wait

    def hold(self, host: str, seconds: float) -> None:
        with self._lock:
            self._opens_at[host] = max(self._opens_at.get(host, 0), time.monotonic() + seconds)
