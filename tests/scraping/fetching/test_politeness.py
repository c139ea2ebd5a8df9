import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from scraping.errors import HostUnavailableError, ScrapeError, StoppedError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.politeness import LocalRateLimiter
from scraping.fetching.response import StatusError
from tests.loopback import QUICK, Answer, in_turn, redirect


class NotingPacer:
    """Never waits, and notes what it was asked."""

    def __init__(self):
        self.turns = []

    def acquire(self, host, gap):
        self.turns.append((host, gap))
        return 0


def test_every_request_takes_a_turn_of_a_second_or_the_sites_crawl_delay(new_site):
    plain, slow, own = new_site(), new_site(), new_site()
    plain["/"], slow["/"], own["/"] = redirect(slow.url), "page", "page"
    slow["/robots.txt"] = "User-agent: *\nCrawl-delay: 7"
    rate_limiter = NotingPacer()
    with Fetcher(
        allow=[plain.host, slow.host], unthrottled=[own.host], rate_limiter=rate_limiter
    ) as fetcher:
        fetcher.get(plain.url)
        fetcher.get(own.url)
    assert rate_limiter.turns == [(plain.host, 1), (plain.host, 1), (slow.host, 1), (slow.host, 7)]
    assert plain.requests[0].headers["User-Agent"].startswith("Topicsite/")


def test_a_taken_turn_closes_only_that_host():
    rate_limiter = LocalRateLimiter()
    assert rate_limiter.acquire("a", 100) == 0
    assert 50 < rate_limiter.acquire("a", 100) <= 100
    assert rate_limiter.acquire("b", 100) == 0


def test_an_outage_is_tried_three_times_and_a_refusal_once(site, fetcher):
    site["/mends"] = in_turn(Answer(status=500), Answer(status=503), "mended")
    site["/down"], site["/shut"] = Answer(status=502), Answer(status=403)
    assert fetcher.get(site.url + "/mends").text == "mended"
    for path, tries in (("/down", 3), ("/shut", 1)):
        with pytest.raises(StatusError):
            fetcher.get(site.url + path)
        assert len(site.asked(path)) == tries


def test_a_short_retry_after_is_waited_out(site, fetcher):
    site["/"] = in_turn(Answer(status=429, headers={"Retry-After": 1}), "welcome")
    assert fetcher.get(site.url).text == "welcome"
    first, second = site.asked("/")
    assert second.at - first.at >= 1


@pytest.mark.parametrize(
    "wait",
    ["3600", "9" * 400, format_datetime(datetime.now(UTC) + timedelta(hours=3), True)],
    ids=["seconds", "absurd", "date"],
)
def test_a_long_retry_after_leaves_the_whole_host_alone(site, fetcher, wait):
    site["/"], site["/other"] = Answer(status=429, headers={"Retry-After": wait}), "page"
    with pytest.raises(StatusError, match="429"):
        fetcher.get(site.url)
    with pytest.raises(HostUnavailableError, match="asked not to be contacted"):
        fetcher.get(site.url + "/other")
    assert [request.path for request in site.requests] == ["/robots.txt", "/"]


def test_robots_rules_are_read_once_and_hold_through_redirects(site, fetcher):
    site["/robots.txt"] = redirect("/rules")
    site["/rules"] = (
        "\ufeffUser-agent: topicsite\nDisallow: /private\nAllow: /private/open$\n\n"
        "User-agent: *\nDisallow: /"
    )
    site["/private/open"], site["/detour"] = "open", redirect("/private/shut")
    assert fetcher.get(site.url + "/private/open").text == "open"
    with pytest.raises(ScrapeError, match=r"robots\.txt does not allow"):
        fetcher.get(site.url + "/detour")
    assert (len(site.asked("/rules")), site.asked("/private/shut")) == (1, [])


@pytest.mark.parametrize(
    "answer", [Answer(status=401), Answer(status=404), redirect("/robots.txt")]
)
def test_a_site_without_readable_rules_allows_everything(site, fetcher, answer):
    site["/robots.txt"], site["/"] = answer, "page"
    assert fetcher.get(site.url).text == "page"


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_site_whose_robots_file_fails_allows_nothing(site, fetcher, status):
    site["/robots.txt"], site["/"] = Answer(status=status), "page"
    for _ in range(2):
        with pytest.raises(HostUnavailableError, match=rf"robots\.txt.*{status}"):
            fetcher.get(site.url)
    assert [request.path for request in site.requests] == ["/robots.txt"] * 3


def test_validators_are_sent_back_unchanged(site, fetcher):
    modified = "Sun, 01 Mar 2026 09:00:00 GMT"
    site["/"] = Answer("feed", headers={"ETag": 'W/"1"', "Last-Modified": modified})
    assert fetcher.get(site.url, validators=fetcher.get(site.url).validators).not_modified
    assert site.requests[-1].headers["If-Modified-Since"] == modified


def test_a_secret_reaches_its_server_and_nothing_else(site, fetcher, caplog):
    caplog.set_level(logging.DEBUG)
    site["/"], site["/moved"] = "page", lambda request: redirect("/elsewhere?" + request.target)
    response = fetcher.get(site.url + "/?a=1", secret={"key": "s3cret"})
    with pytest.raises(ScrapeError) as failure:
        fetcher.get(site.url + "/moved", secret={"key": "s3cret"})
    assert site.asked("/")[0].query == {"a": "1", "key": "s3cret"}
    assert site.asked("/elsewhere") == []
    assert "s3cret" not in f"{response.url} {failure.value!r} {caplog.text}"


def test_a_stopped_fetcher_does_not_sit_out_its_wait(site):
    with Fetcher(allow=[site.host], limits=replace(QUICK, gap=50)) as fetcher:
        site["/robots.txt"] = lambda request: fetcher.stop() or ""
        with pytest.raises(StoppedError):
            fetcher.get(site.url)
