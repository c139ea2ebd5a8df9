"""Each server here would hold an unguarded client for ever, so a test that ends has passed that."""

import gzip
import tracemalloc
import zlib
from dataclasses import replace

import pytest

from scraping.errors import NotTextError, RedirectError, ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import MAX_BYTES
from tests.loopback import QUICK, Answer, endless, redirect

pytestmark = pytest.mark.timeout(60)


@pytest.mark.parametrize(
    ("opening", "drip"),
    [(b"", b""), (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"), (b"HTTP/1.1 200 OK\r\n\r\n", b"a")],
    ids=["stalls", "drips headers", "drips its body"],
)
def test_a_slow_server_gets_one_deadline_for_all_tries(site, opening, drip):
    site["/"] = endless(site, opening, drip)
    fetcher = Fetcher(allow=[site.host], limits=replace(QUICK, seconds=0.3))
    with fetcher, pytest.raises(ScrapeError, match="too long"):
        fetcher.get(site.url, obey_robots=False)
    assert len(site.requests) <= 1


def test_five_redirects_are_followed_and_a_loop_is_not(site, fetcher):
    for step in range(5):
        site[f"/{step}"] = redirect(f"/{step + 1}")
    site["/5"], site["/loop"] = "arrived", redirect("/loop")
    response = fetcher.get(site.url + "/0")
    assert (response.text, response.url) == ("arrived", site.url + "/5")
    with pytest.raises(RedirectError, match="more than 5"):
        fetcher.get(site.url + "/loop")
    assert len(site.asked("/loop")) == 6


def test_a_compression_bomb_is_refused_without_being_unpacked(site, fetcher):
    packer, megabyte = zlib.compressobj(wbits=31), bytes(2**20)
    opening = packer.compress(megabyte) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(megabyte) + packer.flush(zlib.Z_FULL_FLUSH)
    site["/"] = Answer(opening + block * 1000, headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    with pytest.raises(ScrapeError, match="larger than 15 MiB"):
        fetcher.get(site.url)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * MAX_BYTES


def test_an_endless_body_stops_at_the_size_limit(site, fetcher):
    site["/"] = endless(site, b"HTTP/1.1 200 OK\r\n\r\n", bytes(2**21))
    with pytest.raises(ScrapeError, match="larger than 15 MiB"):
        fetcher.get(site.url)


def test_a_body_of_exactly_the_limit_is_read(site, fetcher):
    site["/"] = Answer(gzip.compress(bytes(MAX_BYTES), 1), headers={"Content-Encoding": "gzip"})
    assert len(fetcher.get(site.url).body) == MAX_BYTES


def test_a_file_that_is_not_text_is_left_unread(site, fetcher):
    site["/"] = endless(site, b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", b"")
    with pytest.raises(NotTextError, match="video/mp4"):
        fetcher.get(site.url)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer("half", headers={"Content-Length": 100}), "broke off"),
        (
            Answer(gzip.compress(b"whole" * 99)[:-12], headers={"Content-Encoding": "gzip"}),
            "cut short",
        ),
        (Answer("not gzip", headers={"Content-Encoding": "gzip"}), "damaged"),
        (Answer("?", headers={"Content-Encoding": "gzip, gzip"}), "not asked for"),
        (Answer(status=304), "304"),
        (Answer(status=302), "302"),
    ],
)
def test_a_broken_answer_is_never_taken_for_a_page(site, fetcher, answer, message):
    site["/"] = answer
    with pytest.raises(ScrapeError, match=message):
        fetcher.get(site.url)


def test_html_where_json_is_due_is_named_as_such(site, fetcher):
    site["/"] = "<html>Down for maintenance</html>"
    with pytest.raises(ScrapeError, match="a web page where JSON was due"):
        fetcher.get(site.url).json()
