"""A crawler's politeness: robots.txt (RFC 9309), and a rate limit for each host."""

import threading
import time
from collections.abc import Callable
from typing import Protocol

import httpx
from protego import Protego

from scraping.errors import HostUnavailableError, RedirectError, RefusedAddressError, ScrapeError
from scraping.fetching.response import Response, StatusError

PRODUCT_TOKEN = "Topicsite"
_PARSED_BYTES = 512 * 1024
_SECONDS_KEPT = 24 * 3600
_SECONDS_KEPT_AFTER_FAILURE = 300


class RobotsRules:
    """What one site's robots.txt tells this program."""

    def __init__(self, body: bytes = b"") -> None:
        self._parsed = Protego.parse(body[:_PARSED_BYTES].decode("utf-8-sig", errors="replace"))

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, PRODUCT_TOKEN)

    @property
    def crawl_delay(self) -> float:
        return self._parsed.crawl_delay(PRODUCT_TOKEN) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._parsed.sitemaps)


class RobotsCache:
    """Fetches each site's rules once, however many threads ask."""

    def __init__(self, fetch: Callable[[httpx.URL], Response]) -> None:
        self._fetch = fetch
        self._known: dict[httpx.URL, tuple[float, RobotsRules | ScrapeError]] = {}
        self._locks: dict[httpx.URL, threading.Lock] = {}

    def robots_rules(self, url: httpx.URL) -> RobotsRules:
        """The rules that govern `url`. Raises, allowing nothing, while they cannot be read."""
        location = url.copy_with(raw_path=b"/robots.txt", fragment=None)
        with self._locks.setdefault(location, threading.Lock()):
            expires, outcome = self._known.get(location, (0, None))
            if outcome is None or expires < time.monotonic():
                outcome = self._read(location)
                kept = (
                    _SECONDS_KEPT
                    if isinstance(outcome, RobotsRules)
                    else _SECONDS_KEPT_AFTER_FAILURE
                )
                self._known[location] = (time.monotonic() + kept, outcome)
        if isinstance(outcome, ScrapeError):
            raise outcome.with_traceback(None)
        return outcome

    def _read(self, location: httpx.URL) -> RobotsRules | ScrapeError:
        try:
            return RobotsRules(self._fetch(location).body)
        except (RefusedAddressError, HostUnavailableError) as error:
            return error
        except ScrapeError as error:
            if isinstance(error, StatusError | RedirectError) and not error.temporary:
                return RobotsRules()  # "unavailable": the site sets no rules
            return HostUnavailableError(
                f"Nothing is fetched from {location.host} until its robots.txt can be read. {error}"
            )


class RateLimiter(Protocol):
    """Remembers when each host may next be asked. Fetchers that share one are polite together."""

    def acquire(self, host: str, gap: float) -> float:
        """Return 0 and close the host for `gap` seconds, or return the seconds until it opens."""

    def block(self, host: str, seconds: float) -> None:
        """Keep the host closed for at least `seconds` from now."""


class LocalRateLimiter:
    """For the threads of one process."""

    def __init__(self) -> None:
        self._opens_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def acquire(self, host: str, gap: float) -> float:
        with self._lock:
            now = time.monotonic()
            wait = max(self._opens_at.get(host, now) - now, 0)
            if not wait:
                self._opens_at[host] = now + gap
            return wait

    def block(self, host: str, seconds: float) -> None:
        with self._lock:
            self._opens_at[host] = max(self._opens_at.get(host, 0), time.monotonic() + seconds)
