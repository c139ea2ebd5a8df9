from datetime import UTC, date, datetime

import httpx
import pytest

from topicsite.demo.sample import sample_outlets
from topicsite.demo.servers import SampleSites


def test_the_sample_is_large_enough_before_anything_is_held_back():
    outlets = sample_outlets(held_back=False)
    articles = [article for outlet in outlets for article in outlet.articles]
    assert [len(outlet.articles) >= 10 for outlet in outlets] == [True] * 4
    assert sum(len(article.threads[0].comments) for article in articles) >= 600


def test_replies_follow_their_parents_and_nothing_lies_in_the_future():
    for outlet in sample_outlets(date(2026, 3, 21)):
        for article in outlet.articles:
            times = {None: article.published}
            for comment in article.threads[0].comments:
                assert times[comment.parent] < comment.published < datetime(2026, 3, 22, tzinfo=UTC)
                times[comment.id] = comment.published


def test_marked_quotations_are_the_articles_own_words():
    quotations = [
        (comment.text[2:].partition("\n")[0], article.text)
        for outlet in sample_outlets()
        for article in outlet.articles
        for comment in article.threads[0].comments
        if comment.text.startswith("> ")
    ]
    assert len(quotations) > 10
    assert [words for words, text in quotations if words not in text] == []


@pytest.fixture(scope="module")
def client():
    with SampleSites() as sites, httpx.Client(trust_env=False) as client:
        client.base_url = sites.homes["The Kelmouth Lantern"]
        yield client


@pytest.mark.parametrize("path", ["/", "/feed/", "/dockers-walk-out/"])
def test_the_sites_say_that_they_are_fictional(client, path):
    assert "fictional" in client.get(path).text.lower()


def test_comments_are_paged_as_wordpress_pages_them(client):
    def page(number, size=100):
        return client.get(f"/wp-json/wp/v2/comments?per_page={size}&page={number}&order=asc")

    headers = page(1).headers
    pages = [page(number + 1).json() for number in range(int(headers["X-WP-TotalPages"]) + 1)]
    assert len({comment["id"] for one in pages for comment in one}) == int(headers["X-WP-Total"])
    assert (len(pages[0]), pages[-1]) == (100, [])
    assert page(1, size=101).status_code == 400
