"""The guard is only ever aimed at the tests' own servers; other addresses are merely classified."""

import shutil
import socket
import ssl

import pytest

from scraping.errors import HostUnavailableError, RefusedAddressError
from scraping.fetching import connections
from scraping.fetching.fetcher import Fetcher
from tests.loopback import QUICK, make_certificate, redirect


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1"),
        *("fec0::1", "::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a00:1", "2002:c0a8:101::"),
    ],
)
def test_private_and_local_addresses_are_not_public(address):
    assert not connections.is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_ordinary_addresses_are_public(address):
    assert connections.is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "looks-public.test"])
def test_a_local_server_is_never_contacted_by_default(site, host):
    with Fetcher(limits=QUICK) as fetcher, pytest.raises(RefusedAddressError, match="FETCH_ALLOW"):
        fetcher.get(f"http://{host}:{site.port}/")
    assert site.requests == []


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_redirect_cannot_lead_to_a_port_that_is_not_allowed(new_site, path):
    allowed, private = new_site(), new_site()
    allowed[path] = redirect(private.url + "/secret")
    with Fetcher(allow=[allowed.host], limits=QUICK) as fetcher, pytest.raises(RefusedAddressError):
        fetcher.get(allowed.url)
    assert private.requests == []


@pytest.mark.parametrize("target", ["file:///notes.txt", "ftp://127.0.0.1/", "http://["])
def test_only_web_addresses_are_fetched_or_followed(site, fetcher, target):
    site["/"] = redirect(target)
    for url in (target, site.url):
        with pytest.raises(RefusedAddressError, match="http and https"):
            fetcher.get(url)


def test_each_connection_is_checked_anew_and_goes_to_the_checked_address(
    site, lookups, monkeypatch
):
    site["/"] = "fine"
    verdicts = iter([True, False])  # as if the name pointed outside at first, then inside
    monkeypatch.setattr(connections, "is_public", lambda address: next(verdicts))
    with Fetcher(limits=QUICK) as fetcher:
        assert fetcher.get(f"http://turncoat.test:{site.port}/", obey_robots=False).text == "fine"
        assert lookups == ["turncoat.test", "127.0.0.1"]
        with pytest.raises(RefusedAddressError):
            fetcher.get(f"http://turncoat.test:{site.port}/", obey_robots=False)
    assert [request.headers["Host"] for request in site.requests] == [f"turncoat.test:{site.port}"]


def test_a_resolver_that_never_answers_is_given_up(site, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: site.closing.wait() and [])
    with pytest.raises(HostUnavailableError, match="could not be looked up"):
        connections.checked_addresses("slow.test", 80, (), timeout=0.05)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_certificates_are_verified_against_the_name(new_site, tmp_path):
    site = new_site(ssl_context=make_certificate(tmp_path, "DNS:secure.test"))
    site["/"] = "private"
    names, trusting = (
        ["secure.test", "other.test"],
        ssl.create_default_context(cafile=tmp_path / "fullchain.pem"),
    )

    with Fetcher(allow=names, limits=QUICK, ssl_context=trusting) as fetcher:
        assert fetcher.get(f"https://secure.test:{site.port}/").text == "private"
        with pytest.raises(HostUnavailableError, match="not trusted"):
            fetcher.get(f"https://other.test:{site.port}/")
    with (
        Fetcher(allow=names, limits=QUICK) as fetcher,
        pytest.raises(HostUnavailableError, match="not trusted"),
    ):
        fetcher.get(f"https://secure.test:{site.port}/")
