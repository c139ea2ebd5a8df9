import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping.urls import outlet_name, pasted_url, same_site, url_key, web_url, without_tracking


@pytest.mark.parametrize(
    "variant",
    [
        "http://www.Gazette.test:80/news/café/#comments",
        "https://m.gazette.test/news/caf%c3%a9?utm_source=feed&fbclid=1",
        "https://gazette.test/news/caf%C3%A9/amp/",
        "https://amp.gazette.test/amp/news/café?amp=1",
        "https://gazette.test/news/café.amp?outputType=amp",
        "https://gazette.test/news/café/index.html?replytocom=4",
        "https://gazette-test.cdn.ampproject.org/c/s/gazette.test/news/café",
    ],
)
def test_variants_of_an_address_have_one_key(variant):
    assert url_key(variant) == url_key("https://gazette.test/news/café")


def test_what_chooses_the_content_stays_in_the_key():
    endings = [
        "/?p=1",
        "/?p=2",
        "/a",
        "/A",
        "/a?page=2",
        ":8080/a",
        "/#!/a",
        "/amp",
        "/?q=%E9",
        "/?q=%E8",
    ]
    assert len({url_key(f"https://gazette.test{ending}") for ending in endings}) == len(endings)
    assert url_key("https://gazette.test/?b=1&a=2") == url_key("https://gazette.test?a=2&b=1")


def test_a_cleaned_address_keeps_its_own_parameters_as_written():
    assert (
        without_tracking("https://a.test/x?utm_medium=rss&id=a%20b#top")
        == "https://a.test/x?id=a%20b"
    )


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" gazette.test/news ", "https://gazette.test/news"),
        ("localhost:8000", "https://localhost:8000"),
        ("file:///notes.txt", None),
        ("javascript:alert(1)", None),
        ("two words", None),
        ("https://me:secret@gazette.test/", None),
        ("https://gazette.test:port/", None),
        ("", None),
    ],
)
def test_what_a_user_types_is_a_web_address_or_nothing(typed, url):
    assert pasted_url(typed) == url


def test_a_subdomain_is_the_same_site_but_a_lookalike_is_not():
    assert outlet_name("https://www.gazette.test/a") == "gazette.test"
    assert same_site("https://blog.gazette.test", "https://www.gazette.test")
    assert not same_site("https://notgazette.test", "https://gazette.test")


@given(st.text() | st.from_regex(r"https?://[\w.\[\]:@%]{0,9}/?[ -~]{0,12}", fullmatch=True))
def test_a_link_that_is_accepted_can_be_cleaned_without_changing_its_key(link):
    if url := web_url(link, "https://gazette.test/"):
        assert url_key(without_tracking(url)) == url_key(url)
