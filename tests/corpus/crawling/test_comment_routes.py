"""One thread, scraped by several routes or through a cache. All text is fictional."""

from datetime import timedelta

import pytest
from django.utils import timezone

from scraping.comments import disqus
from tests.loopback import Answer, in_turn
from tests.sample_pages import (
    DISQUS_EMBED,
    article_page,
    disqus_page,
    wordpress_comment,
    wordpress_head,
    wpdiscuz,
    wpdiscuz_comment,
)
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.models import Comment

pytestmark = pytest.mark.django_db

API = "/wp-json/wp/v2/comments"
FULL = "The fare is too dear for anyone who crosses every day, and the pier still leaks."
READ_MORE = (
    "The fare is too dear<span id='wpdiscuz-readmore-1_0'><span class='wpdiscuz-hellip'>&hellip;"
    "&nbsp;</span><span class='wpdiscuz-readmore' title='Read more'>Read more</span></span>"
)


def show(paper, markup):
    paper.site["/ferry"] = article_page("ferry", head=wordpress_head(1), after=markup)


def texts():
    return dict(Comment.objects.values_list("source_id", "text"))


def test_comments_that_a_plugin_copied_into_wordpress_are_stored_once(paper, settings, monkeypatch):
    settings.DISQUS_KEY = "k"
    monkeypatch.setattr(disqus, "API", paper.url + "disqus")
    paper.publish("ferry").append(wordpress_comment(1, "Hi"))
    show(paper, DISQUS_EMBED)
    paper.site["/disqus"] = disqus_page(
        {"id": "91", "message": "Hi"}, {"id": "92", "parent": 91, "message": "Ho"}
    )
    first = scrape_url(paper.url)
    again = scrape_outlet(first.outlet)
    assert set(Comment.objects.values_list("source_id", "parent_source_id", "text")) == {
        ("1", "", "Hi"),
        ("92", "1", "Ho"),
    }
    assert first.new_comments == 2
    assert (again.new_comments, again.changed_comments, again.removed_comments) == (0, 0, 0)


def test_a_cached_thread_removes_only_comments_from_before_it_was_cached(paper):
    comments = paper.publish("ferry", comments=3)
    recently = (timezone.now() - timedelta(minutes=10)).replace(tzinfo=None).isoformat()
    comments[2] |= {"date": recently, "date_gmt": recently}
    outlet = scrape_url(paper.url).outlet

    paper.site[API] = Answer(comments[:1], headers={"X-WP-TotalPages": 1, "Age": 7200})
    scrape_outlet(outlet)
    assert texts().keys() == {"1", "3"}

    paper.site[API] = Answer(comments[:1], headers={"X-WP-TotalPages": 1})
    scrape_outlet(outlet)
    assert texts().keys() == {"1"}


@pytest.mark.parametrize(
    ("api", "classes"),
    [(Answer(status=401), ""), (Answer([], headers={"X-WP-Total": 0}), "wpd-sticky-comment")],
    ids=["API shut", "pinned"],
)
def test_text_cut_by_read_more_does_not_replace_the_full_text(paper, api, classes):
    paper.publish("ferry").append(wordpress_comment(1, FULL))
    outlet = scrape_url(paper.url).outlet
    paper.site[API] = api
    show(paper, wpdiscuz(1, wpdiscuz_comment(1, classes, text=READ_MORE)))
    scrape_outlet(outlet)
    assert texts() == {"1": FULL}

    show(paper, wpdiscuz(1, wpdiscuz_comment(1, classes, text="Withdrawn.")))
    scrape_outlet(outlet)
    assert texts() == {"1": "Withdrawn."}


def test_text_cut_by_read_more_stands_in_until_the_api_gives_the_rest(paper):
    paper.publish("ferry")
    show(paper, wpdiscuz(1, wpdiscuz_comment(1, text=READ_MORE)))
    paper.site[API] = Answer(status=401)
    outlet = scrape_url(paper.url).outlet
    assert texts() == {"1": "The fare is too dear…"}

    # The API breaks off after its first page, so the article's page is read after it.
    first = Answer([wordpress_comment(1, FULL)], headers={"X-WP-TotalPages": 2})
    paper.site[API] = in_turn(first, Answer(status=403))
    scrape_outlet(outlet)
    assert texts() == {"1": FULL}
