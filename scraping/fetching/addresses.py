"""The SSRF guard: pages choose what is fetched, and must not reach the private network."""

import socket
import threading
from collections.abc import Collection
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from scraping.errors import HostUnavailableError, RefusedAddressError

_NAT64 = IPv6Network("64:ff9b::/96")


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
