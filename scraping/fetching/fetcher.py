"""Requests with redirects, retries, robots.txt and rate limiting, all under one deadline."""

import json
import ssl
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import httpx

from scraping.errors import (
    HostUnavailableError,
    RedirectError,
    RefusedAddressError,
    ScrapeError,
    StoppedError,
)
from scraping.fetching.connections import Connections, is_listed
from scraping.fetching.politeness import (
    PRODUCT_TOKEN,
    LocalRateLimiter,
    RateLimiter,
    RobotsCache,
    RobotsRules,
)
from scraping.fetching.response import MAX_BYTES, Response, StatusError, Validators
from scraping.urls import outlet_name, web_url

USER_AGENT = f"{PRODUCT_TOKEN}/1 (self-hosted news and comment analysis; obeys robots.txt)"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip"}
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for one address, with its redirects and retries
    redirects: int = 5
    tries: int = 3
    backoff: float = 0.5  # before the second try; it then doubles
    gap: float = 1  # between requests to one host
    longest_gap: float = 60  # caps Crawl-delay; a host closed for longer is left for later
    longest_block: float = 24 * 3600  # caps Retry-After


@dataclass(repr=False)  # it may hold a token
class _Request:
    headers: dict[str, str]
    seconds_left: float
    secret: Mapping[str, str]
    obey_robots: bool
    max_bytes: int = MAX_BYTES
    content: bytes | None = None
    # Some sites set a cookie and redirect to see whether it returns. None outlives the request.
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)


class Fetcher:
    """Threads may share one.

    `allow` names private hosts that may be fetched; `unthrottled` ones also skip the rate limit.
    `before_request` may raise, to cancel work that runs to many requests.
    """

    def __init__(
        self,
        *,
        allow: Collection[str] = (),
        unthrottled: Collection[str] = (),
        rate_limiter: RateLimiter | None = None,
        limits: Limits | None = None,
        ssl_context: ssl.SSLContext | None = None,
        before_request: Callable[[], None] = lambda: None,
    ) -> None:
        self._before_request = before_request
        self._unthrottled = unthrottled
        self._rate_limiter = rate_limiter or LocalRateLimiter()
        self._limits = limits or Limits()
        self._connections = Connections([*allow, *unthrottled], ssl_context)
        self._robots = RobotsCache(lambda url: self.get(str(url), obey_robots=False))
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connections.close()

    def stop(self) -> None:
        """Make every thread's present wait or next request raise `StoppedError`."""
        self._stopped.set()

    def robots_rules(self, url: str) -> RobotsRules:
        return self._robots.robots_rules(_parse(url))

    def get(
        self,
        url: str,
        *,
        validators: Validators | None = None,
        secret: Mapping[str, str] | None = None,
        obey_robots: bool = True,
        max_bytes: int = MAX_BYTES,
    ) -> Response:
        """A success, or "not modified" if `validators` still hold. Else it raises `ScrapeError`.

        `secret` parameters go to this address alone, and appear in no response or error.
        """
        headers = dict(_HEADERS)
        if validators and validators.etag:
            headers["If-None-Match"] = validators.etag
        if validators and validators.last_modified:
            headers["If-Modified-Since"] = validators.last_modified
        request = _Request(headers, self._limits.seconds, secret or {}, obey_robots, max_bytes)
        target = _parse(url)
        for _ in range(self._limits.redirects + 1):
            response = self._send_with_retries(target, request)
            if response.not_modified and headers != _HEADERS:
                return response
            location = response.headers.get("location") if response.status in _REDIRECTS else None
            if httpx.codes.is_success(response.status):
                # Only pages refresh: documented APIs and robots.txt itself do not.
                location = response.refresh_url if obey_robots else None
                if not location:
                    return response
            if not location or secret:
                raise StatusError(response)
            target = _parse(location, base=response.url)
        raise RedirectError(f"The address redirects more than {self._limits.redirects} times.")

    def post(self, url: str, payload: Any, *, token: str) -> Response:
        """A query in JSON to an API of the user's own. The bearer token follows no redirect."""
        headers = _HEADERS | {"Content-Type": "application/json"}
        headers["Authorization"] = f"Bearer {token}"
        content = json.dumps(payload).encode()
        request = _Request(headers, self._limits.seconds, {}, obey_robots=False, content=content)
        response = self._send_with_retries(_parse(url), request)
        if not httpx.codes.is_success(response.status):
            raise StatusError(response)
        return response

    def _send_with_retries(self, url: httpx.URL, request: _Request) -> Response:
        gap = self._limits.gap
        if request.obey_robots:
            rules = self._robots.robots_rules(url)
            if not rules.allows(str(url)):
                raise ScrapeError("The site's robots.txt does not allow this address.")
            gap = min(max(gap, rules.crawl_delay), self._limits.longest_gap)
        tries = 0
        while True:
            self._before_request()
            self._wait_for_rate_limit(url, gap)
            try:
                return self._exchange(url, request)
            except ScrapeError as error:
                pause = self._limits.backoff * 2**tries
                tries += 1
                if isinstance(error, StatusError) and (asked := error.response.retry_after):
                    pause = max(pause, min(asked, self._limits.longest_block))
                    self._rate_limiter.block(outlet_name(str(url)), pause)
                request.seconds_left -= pause
                if not error.temporary or tries == self._limits.tries or request.seconds_left <= 0:
                    raise
            self._stopped.wait(pause)

    def _exchange(self, url: httpx.URL, request: _Request) -> Response:
        sent = url.copy_merge_params(request.secret) if request.secret else url
        asked = httpx.Request("GET", url)
        asked.headers.encoding = "utf-8"  # for cookies beyond ASCII
        request.cookies.set_cookie_header(asked)
        cookie = asked.headers.get("cookie")
        headers = request.headers | ({"Cookie": cookie} if cookie else {})
        started = time.monotonic()
        try:
            response = self._connections.send(
                sent, headers, request.seconds_left, request.max_bytes, request.content
            )
        finally:
            request.seconds_left -= time.monotonic() - started
        response = replace(response, url=str(url))
        if "set-cookie" in response.headers:
            answer = httpx.Response(response.status, headers=response.headers, request=asked)
            request.cookies.extract_cookies(answer)
        if httpx.codes.is_error(response.status) and (error := StatusError(response)).temporary:
            raise error
        return response

    def _wait_for_rate_limit(self, url: httpx.URL, gap: float) -> None:
        port = url.port or (443 if url.scheme == "https" else 80)
        unthrottled = is_listed(url.host, port, self._unthrottled)
        while not self._stopped.is_set():
            wait = 0 if unthrottled else self._rate_limiter.acquire(outlet_name(str(url)), gap)
            if not wait:
                return
            if wait > self._limits.longest_gap:
                raise HostUnavailableError(
                    f"{url.host} asked not to be contacted for another {wait / 60:.0f} minutes."
                )
            self._stopped.wait(wait)
        raise StoppedError


def _parse(link: str, base: str = "") -> httpx.URL:
    try:
        url = httpx.URL(web_url(link, base) or "")
        valid = bool(url.host)
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid:
        raise RefusedAddressError("Only well-formed http and https addresses are fetched.")
    if url.userinfo:
        raise RefusedAddressError("Addresses with a user name or password are not fetched.")
    return url.copy_with(fragment=None)
