from datetime import date

import pytest

from tests.loopback import Answer
from tests.sample_pages import article_page, as_html, page, paragraphs, rss, sitemap
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.crawling.sources import add_source, scrape_status
from topicsite.corpus.models import Article, Outlet, ScrapePlan
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db


def titles():
    return sorted(Article.objects.values_list("title", flat=True))


@pytest.mark.parametrize(
    ("path", "expected"), [("", ["ferry", "pier"]), ("feed", ["ferry", "pier"]), ("pier", ["pier"])]
)
@pytest.mark.parametrize("scrape", [scrape_url, lambda url: scrape_outlet(add_source(url))])
def test_a_home_page_a_feed_or_one_article_can_be_pasted(paper, path, expected, scrape):
    paper.publish("ferry")
    paper.publish("pier", comments=3)
    report = scrape(paper.url + path)
    assert (titles(), report.new_comments, report.problem) == (expected, 3, "")
    assert scrape_outlet(report.outlet).new == 0


def test_addresses_of_one_site_share_an_outlet_even_after_it_is_renamed():
    first = add_source("www.gazette.test")
    Outlet.objects.update(name="The Gazette")
    assert add_source("http://gazette.test/feed") == add_source("www.gazette.test") == first
    assert first.listings.count() == 2


def test_a_feed_on_another_host_is_named_after_the_site_of_its_articles(paper, site):
    paper.publish("ferry")
    site["/all.rss"] = rss(paper.url + "ferry")
    assert scrape_url(site.url + "/all.rss").outlet.name == paper.site.host


def test_an_address_that_cannot_be_read_adds_nothing(site, settings):
    with pytest.raises(UserError, match="Give a web address"):
        scrape_url("not an address")
    with pytest.raises(UserError, match="404"):
        scrape_url(site.url + "/typo")
    settings.FETCH_ALLOW = []
    with pytest.raises(UserError, match="TOPICSITE_FETCH_ALLOW"):
        scrape_url(site.url)
    assert not Outlet.objects.exists()


def test_a_site_with_only_links_gives_its_articles_and_not_its_other_pages(site):
    names = ("pier", "contact", "report")
    site["/"] = page("".join(f'<h2><a href="/{name}">Read the {name}</a></h2>' for name in names))
    site["/pier"], site["/contact"] = article_page("pier"), page("<h1>Contact</h1><p>Write.</p>")
    site["/report"] = Answer("%PDF", headers={"Content-Type": "application/pdf"})
    report = scrape_url(site.url)
    assert (titles(), report.failed, report.problem) == (["pier"], 0, "")
    assert [listing.problem for listing in scrape_status(report.outlet).listings] == [""]


def test_a_site_where_nothing_is_found_says_so(site):
    site["/"] = page("<p>Coming soon</p>")
    assert "No article was found" in scrape_url(site.url).problem


def test_a_backfill_reaches_its_date_and_goes_further_when_the_date_moves(site):
    days = {"new": "2026-03-01", "old": "2025-03-01", "retouched": "2024-03-01"}
    for name, day in days.items():
        site[f"/{name}"] = article_page(name, published=day)
    changed = {f"/{name}": day for name, day in (days | {"retouched": "2026-04-01"}).items()}
    site["/"], site["/sitemap.xml"] = page(""), Answer(sitemap(changed), headers={"ETag": '"1"'})

    outlet = scrape_url(site.url, backfill_to=date(2026, 1, 1)).outlet
    assert (titles(), site.asked("/old")) == (["new"], [])
    ScrapePlan.objects.update(backfill_to=date(2024, 1, 1))
    scrape_outlet(outlet, scheduled=True)
    assert titles() == ["new", "old", "retouched"]


def test_the_feeds_whole_text_stands_in_for_a_page_that_gives_none(paper):
    story = paragraphs("shell", 6)
    paper.publish("shell", title="From the feed", **{"content:encoded": as_html(story)})
    paper.site["/shell"] = page('<div id="app"></div><script src="/app.js"></script>')
    outlet = scrape_url(paper.url).outlet
    assert Article.objects.values_list("title", "text").get() == (
        "From the feed",
        "\n\n".join(story),
    )
    assert "taken from the feed" in scrape_status(outlet).notes[0][0]


def test_an_article_whose_address_changed_is_still_one_article(paper):
    paper.publish("ferry", guid="tag:1")
    outlet = scrape_url(paper.url).outlet
    paper.site["/fares"] = paper.site.routes.pop("/ferry")
    paper.items[0]["link"] = paper.url + "fares"
    for _ in range(2):
        report = scrape_outlet(outlet)
        assert (report.new, report.known, report.failed) == (0, 1, 0)


def test_one_canonical_link_on_every_page_does_not_merge_different_articles(paper):
    for name in ("ferry", "pier"):
        paper.publish(name)
        paper.site[f"/{name}"] = article_page(name, head='<link rel="canonical" href="/story.php">')
    scrape_outlet(scrape_url(paper.url).outlet)
    assert titles() == ["ferry", "pier"]
