"""One HTTP exchange, behind the SSRF guard and under a deadline.

Pages choose what is fetched, so every connection's address is checked to be a public one.
A timeout for each read lets a server that drips bytes hold us for ever, so every socket operation
gets only what is left of the exchange's time. That needs httpcore, the layer under httpx. Going
around httpx's client also avoids its log line, which would show an API key in the address.
"""

import logging
import re
import socket
import ssl
import threading
import time
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

import httpcore
import httpx

from scraping.errors import HostUnavailableError, NotTextError, RefusedAddressError, ScrapeError
from scraping.fetching.response import Response, read_body

_NAT64 = IPv6Network("64:ff9b::/96")
_SECONDS_FOR_EACH_ADDRESS = 5.0
_NOT_TEXT = re.compile(r"(audio|video|image|font|multipart)/|application/(pdf|zip|ogg)|text/event-")
_deadline: ContextVar[float] = ContextVar("deadline")

# Its debugging lines show the headers received, in which a server may repeat a key.
logging.getLogger("httpcore").setLevel(logging.INFO)


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet, also when IPv6 wraps an IPv4 one."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if wrapped := ip.ipv4_mapped or ip.sixtofour or translated:
            ip = wrapped
        elif ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def is_listed(host: str, port: int, listed: Collection[str]) -> bool:
    """Whether `listed` names the host, alone or as `host:port`."""
    literal = f"[{host}]" if ":" in host else host
    names = {host, literal, f"{literal}:{port}"}
    return any(entry.strip().lower() in names for entry in listed)


def checked_addresses(host: str, port: int, allow: Collection[str], timeout: float) -> list[str]:
    """The IP addresses to connect to. Connect to these: a second look-up could answer otherwise."""
    addresses = _resolve(host, port, timeout)
    if not is_listed(host, port, allow) and not all(map(is_public, addresses)):
        raise RefusedAddressError(
            f"{host} is a private or local address; "
            "name it in TOPICSITE_FETCH_ALLOW if it may be fetched."
        )
    return addresses


def _resolve(host: str, port: int, timeout: float) -> list[str]:
    # getaddrinfo takes no timeout, so it runs on a thread that can be left behind.
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, UnicodeError) as error:
            answer.set_exception(error)

    threading.Thread(target=look_up, daemon=True).start()
    try:
        return answer.result(timeout)
    except (OSError, UnicodeError):
        raise HostUnavailableError(f"The name {host} could not be looked up.") from None


class Connections:
    """A pool of connections that threads may share."""

    def __init__(self, allow: Collection[str], ssl_context: ssl.SSLContext | None = None) -> None:
        self._pool = httpcore.ConnectionPool(
            ssl_context=ssl_context or _default_ssl_context(),
            network_backend=_GuardedBackend(allow),
            max_connections=None,
            max_keepalive_connections=32,
            keepalive_expiry=4,
        )

    def send(
        self,
        url: httpx.URL,
        headers: dict[str, str],
        seconds: float,
        max_bytes: int,
        content: bytes | None = None,
    ) -> Response:
        """A GET, or with `content` a POST."""
        _deadline.set(time.monotonic() + seconds)
        target = httpcore.URL(
            scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
        )
        sent = httpx.Headers({"Host": url.netloc.decode(), **headers}, encoding="utf-8").raw
        method = "GET" if content is None else "POST"
        try:
            with self._pool.stream(method, target, headers=sent, content=content) as response:
                received = httpx.Headers(response.headers)
                content_type = received.get("content-type", "").split(";")[0].lower()
                if httpx.codes.is_success(response.status) and _NOT_TEXT.match(content_type):
                    raise NotTextError(f"This is a file of type {content_type}, not a page.")
                encoding = received.get("content-encoding", "")
                body = read_body(response.iter_stream(), encoding, max_bytes)
        except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
            raise HostUnavailableError(_why_no_connection(url.host, error)) from None
        except httpcore.TimeoutException:
            raise ScrapeError("The server took too long to answer.", temporary=True) from None
        except (httpcore.NetworkError, httpcore.ProtocolError):
            raise ScrapeError("The server broke off its answer.", temporary=True) from None
        return Response(str(url), response.status, received, body)

    def close(self) -> None:
        self._pool.close()


@cache
def _default_ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _why_no_connection(host: str, error: Exception) -> str:
    cause = error.args[0] if error.args else None
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"The certificate of {host} is not trusted: {cause.verify_message.rstrip('.')}."
    if isinstance(cause, ssl.SSLError):
        return f"No secure connection to {host} could be made."
    return f"No connection to {host} could be made."


def _seconds_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore.ReadTimeout
    return left


class _GuardedBackend(httpcore.NetworkBackend):
    def __init__(self, allow: Collection[str]) -> None:
        self._allow = allow

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        *earlier, last = checked_addresses(host, port, self._allow, _seconds_left())
        sockets = httpcore.SyncBackend()
        for address in earlier:
            patience = min(_seconds_left(), _SECONDS_FOR_EACH_ADDRESS)
            try:
                return _TimedStream(sockets.connect_tcp(address, port, patience))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _TimedStream(sockets.connect_tcp(last, port, _seconds_left()))


class _TimedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _seconds_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _seconds_left())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        return _TimedStream(self._stream.start_tls(ssl_context, server_hostname, _seconds_left()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
