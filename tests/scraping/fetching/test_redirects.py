import pytest

from scraping.errors import RedirectError, RefusedAddressError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import StatusError
from tests.loopback import QUICK, Answer, redirect


def refresh(content):
    return f'<html><head><META content="{content}" HTTP-EQUIV="Refresh"></head></html>'


@pytest.mark.parametrize(
    "answer",
    [
        refresh("0; url=/there?a=1&amp;b=2"),
        refresh("3;URL='there?a=1&b=2'"),
        refresh("0.5, /there?a=1&b=2"),
        Answer("Wait", headers={"Refresh": "0; url=/there?a=1&b=2"}),
    ],
)
def test_a_refresh_is_followed(site, fetcher, answer):
    site["/"], site["/there"] = answer, "Here"
    assert fetcher.get(site.url).url == site.url + "/there?a=1&b=2"


@pytest.mark.parametrize(
    "markup",
    [
        refresh("300; url=/there"),
        refresh("5"),
        refresh("1; url=/#top"),
        refresh("0; url=app://open"),
        '<noscript><meta http-equiv="refresh" content="0; url=/there"></noscript>',
        '<!-- <meta http-equiv="refresh" content="0; url=/there"> -->',
    ],
)
def test_a_refresh_that_is_no_redirect_leaves_the_page(site, fetcher, markup):
    site["/"] = markup
    assert fetcher.get(site.url + "/").text == markup


def test_refreshes_count_as_redirects(site, fetcher):
    site["/a"], site["/b"] = refresh("0; url=/b"), redirect("/a")
    with pytest.raises(RedirectError):
        fetcher.get(site.url + "/a")
    assert len(site.asked("/a") + site.asked("/b")) == 6


def test_a_refresh_passes_the_address_guard(site, new_site, fetcher):
    private = new_site()
    site["/"] = refresh(f"0; url=http://private.test:{private.port}/")
    with pytest.raises(RefusedAddressError):
        fetcher.get(site.url)
    assert private.requests == []


@pytest.mark.parametrize("cookie", ["seen=1", "seen=café".encode().decode("latin-1")])
def test_a_cookie_lasts_for_one_fetch(site, fetcher, cookie):
    sets = Answer(status=302, headers={"Location": "/", "Set-Cookie": f"{cookie}; Path=/"})
    site["/"] = lambda request: "Welcome" if request.headers["Cookie"] == cookie else sets
    assert [fetcher.get(site.url).text for _ in range(2)] == ["Welcome"] * 2
    assert [request.headers["Cookie"] for request in site.asked("/")] == [None, cookie] * 2


def test_a_cookie_goes_to_no_other_host(site):
    onward = f"http://other.test:{site.port}/there"
    site["/"] = Answer(status=302, headers={"Location": onward, "Set-Cookie": "seen=1"})
    site["/there"] = "Here"
    with Fetcher(allow=["news.test", "other.test"], limits=QUICK) as fetcher:
        fetcher.get(f"http://news.test:{site.port}/")
    assert site.asked("/there")[0].headers["Cookie"] is None


@pytest.mark.parametrize("status", [302, 307])
def test_a_token_follows_no_redirect(site, fetcher, status):
    site["/"] = redirect("/there", status)
    with pytest.raises(StatusError):
        fetcher.post(site.url, {}, token="s3cret")
    assert [request.path for request in site.requests] == ["/"]
