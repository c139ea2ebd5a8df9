import gzip
from datetime import UTC, date, datetime

import pytest

from scraping.discovery import sitemaps
from scraping.discovery.entries import Kind, Window
from scraping.discovery.listings import read_listing
from scraping.errors import ScrapeError
from tests.loopback import Answer
from tests.sample_pages import (
    article_page,
    as_html,
    page,
    paragraphs,
    rss,
    sitemap,
    wordpress_collection,
)


@pytest.fixture
def read(site, fetcher):
    def read(path, window=None, **options):
        return read_listing(site.url + path, fetcher, window or Window(), **options)

    return read


def paths(found):
    return ["/" + entry.url.split("/", 3)[3] for entry in found.entries]


def test_a_feed_gives_its_items_whatever_its_content_type_and_leading_space(site, read):
    item = {
        "link": "/ferry",
        "title": "Fish &amp; chips",
        "pubDate": "Sun, 01 Mar 2026 09:00:00 +0530",
        "author": "desk@gazette.test (Ada Marsh)",
        "content:encoded": as_html(paragraphs(1, 6)),
    }
    excerpt = {"link": "/pier", "content:encoded": as_html([*paragraphs(2, 6), "Read more"])}
    site["/feed"] = '\n <?xml version="1.0"?>' + rss(item, excerpt, {"guid": "7"}, "javascript:x")
    whole, partial = read("/feed").entries
    assert (whole.url, whole.title, whole.byline) == (
        site.url + "/ferry",
        "Fish & chips",
        "Ada Marsh",
    )
    assert whole.published.isoformat() == "2026-03-01T09:00:00+05:30"
    assert (whole.text, partial.text) == ("\n\n".join(paragraphs(1, 6)), "")


def test_an_atom_feed_on_another_host_belongs_to_the_site_of_its_articles(site, read):
    site["/atom"] = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://gazette.test/blog"/><entry>'
        '<link href="https://elsewhere.test/a"/><link rel="related" href="https://gazette.test/a"/>'
        "<id>tag:a</id><updated>2026-03-01T09:00:00Z</updated></entry></feed>"
    )
    found = read("/atom")
    assert (found.site_url, found.entries[0].url) == (
        "https://gazette.test/",
        "https://gazette.test/a",
    )


def test_a_feed_that_is_cut_short_keeps_its_items_and_says_so(site, read):
    site["/feed"] = rss("/a", "/b")[:-40]
    found = read("/feed")
    assert (paths(found)[0], found.problem) == ("/a", "The feed is cut short.")


@pytest.mark.parametrize("body", [rss({"link": "/a", "title": "NAME"}), sitemap({"/aNAME": None})])
def test_xml_entities_are_not_expanded_or_fetched(site, read, body):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    declared = f'<!DOCTYPE x [<!ENTITY e0 "ha">{laughs}<!ENTITY out SYSTEM "{site.url}/out">]>'
    site["/listing"] = declared + body.replace("NAME", "&e9;&out;")
    try:
        result = repr(read("/listing"))
    except ScrapeError as error:
        result = str(error)
    assert "hahaha" not in result
    assert site.asked("/out") == []


def test_a_page_is_not_accepted_where_a_feed_was(site, read):
    site["/feed"] = page("Down for maintenance")
    with pytest.raises(ScrapeError, match="web page where a feed"):
        read("/feed", expected=Kind.FEED)


def test_a_news_sitemap_vouches_for_its_entries_and_images_are_not_pages(site, read):
    site["/news.xml"] = sitemap({"/a": None}).replace(
        "<loc>/a</loc>",
        '<i:image xmlns:i="i"><i:loc>/a.jpg</i:loc></i:image><loc> /a </loc><n:news xmlns:n="n">'
        "<n:publication_date>2026-03-01</n:publication_date><n:title>Pier</n:title></n:news>",
    )
    [entry] = read("/news.xml").entries
    assert (entry.url, entry.title, entry.certain) == (site.url + "/a", "Pier", True)
    assert entry.published == date(2026, 3, 1)


@pytest.fixture
def archive(site):
    months = {f"/{month}.xml.gz": f"2026-{month:02}-28" for month in range(1, 10)}
    site["/index.xml"] = Answer(
        sitemap(months | {"/index.xml": None, "/tag-sitemap.xml": None}, index=True),
        headers={"ETag": '"same"'},
    )
    for month in range(1, 10):
        days = {f"/{month}/{day}": f"2026-{month:02}-{day:02}" for day in (1, 28)}
        site[f"/{month}.xml.gz"] = gzip.compress(sitemap(days).encode())


def test_an_index_gives_only_its_newest_entries_and_is_never_asked_conditionally(
    site, read, archive, monkeypatch
):
    monkeypatch.setattr(sitemaps, "NEWEST_ENTRIES", 3)
    found = read("/index.xml")
    assert (paths(found), found.validators.etag) == (["/9/28", "/9/1", "/8/28"], "")
    assert site.asked("/4.xml.gz") == site.asked("/tag-sitemap.xml") == []


def test_a_sitemap_without_dates_gives_both_its_ends(site, read, monkeypatch):
    monkeypatch.setattr(sitemaps, "NEWEST_ENTRIES", 2)
    site["/sitemap.xml"] = sitemap(dict.fromkeys(["/a", "/b", "/c", "/d"]))
    assert paths(read("/sitemap.xml")) == ["/d", "/a"]


def test_a_backfill_reads_an_index_back_to_its_date_and_no_further(site, read, archive):
    found = read("/index.xml", Window(date(2026, 2, 15)))
    assert (len(found.entries), paths(found)[-1], found.problem) == (15, "/2/28", "")
    assert site.asked("/1.xml.gz") == []


@pytest.mark.parametrize("answer", [Answer(status=500), "<html>", sitemap({"/x": None})[:-9]])
def test_one_bad_file_of_an_index_is_reported_and_the_rest_is_kept(site, read, archive, answer):
    site["/9.xml.gz"] = answer
    found = read("/index.xml", Window(date(2026, 8, 1)))
    assert sorted(paths(found)) == ["/8/1", "/8/28"]
    assert "could not be read" in found.problem


@pytest.mark.parametrize(
    ("window", "count", "requests"),
    [
        (Window(), 300, 3),
        (Window(date(1600, 1, 1)), 401, 5),
        (Window(date(2000, 1, 1)), 27, 1),
        (Window(unread_since=datetime(1900, 1, 1, tzinfo=UTC)), 200, 2),
    ],
)
def test_wordpress_posts_are_paged_as_far_as_the_window_reaches(
    site, read, window, count, requests
):
    posts = [
        {"link": f"{site.url}/{n}", "date_gmt": f"{2026 - n}-01-01T09:00:00"} for n in range(401)
    ]
    site["/wp-json/wp/v2/posts"] = lambda request: wordpress_collection(request, posts)
    assert len(read("/wp-json/wp/v2/posts", window).entries) == count
    assert len(site.asked("/wp-json/wp/v2/posts")) == requests


HEAD = (
    '<link rel="alternate" type="application/rss+xml" href="/feed/">'
    '<link rel="alternate" type="application/rss+xml" href="/comments/feed/">'
    '<link rel="alternate" type="application/atom+xml" href="/sport/feed/">'
    '<link rel="https://api.w.org/" href="/?rest_route=/">'
)
LINKS = (
    '<h2><a href="/posts/pier">Pier reopens</a></h2><a href="/2026/03/01/ferry">More</a>'
    '<a href="/posts/pier#comments">3 comments on this story so far</a>'
    '<h2><a href="/tag/boats">All boats</a></h2><a href="/contact">Contact</a>'
    '<h2><a href="https://elsewhere.test/2026/03/01/x">Someone else</a></h2>'
)


def test_a_home_page_gives_its_article_links_and_the_listings_that_it_names(site, read):
    site["/"], site["/robots.txt"] = page(LINKS, HEAD), f"Sitemap: {site.url}/news.xml"
    found = read("/")
    assert paths(found) == ["/posts/pier", "/2026/03/01/ferry"]
    assert found.advertised == [site.url + path for path in ("/feed/", "/sport/feed/", "/news.xml")]
    assert found.guessed == [site.url + "/?rest_route=/wp/v2/posts"]


def test_a_section_gets_its_own_feed_and_not_the_whole_sites_listings(site, read):
    site["/sport/"], site["/robots.txt"] = page(LINKS, HEAD), f"Sitemap: {site.url}/news.xml"
    found = read("/sport/")
    assert (found.kind, found.advertised, found.guessed) == (
        Kind.PAGE,
        [site.url + "/sport/feed/"],
        [],
    )


def test_an_article_is_recognised_although_it_names_feeds_and_other_articles(site, read):
    site["/ferry"] = article_page(head=HEAD, after=LINKS)
    found = read("/ferry")
    assert (found.kind, paths(found), found.advertised) == (Kind.ARTICLE, ["/ferry"], [])


def test_a_json_feed_is_found_and_read(site, fetcher):
    links = {"/feed.json": "application/json", "/wp-json/wp/v2/pages/2": "application/json"}
    head = "".join(f'<link rel="alternate" type="{t}" href="{u}">' for u, t in links.items())
    site["/"] = page("", head)
    site["/feed.json"] = {
        "authors": [{"name": "Ada Quill"}],
        "items": [
            {"id": 1, "url": "/ferry", "title": "a < b", "date_published": "2026-03-01T09:00:00Z"},
            {"id": site.url + "/pier", "content_text": "Whole. " * 200},
            {"id": "a note without a page"},
        ],
        "version": "https://jsonfeed.org/version/1.1",
    }
    [feed] = read_listing(site.url, fetcher, Window()).advertised
    ferry, pier = read_listing(feed, fetcher, Window(), expected=Kind.FEED).entries
    assert (ferry.url, ferry.title, ferry.byline) == (site.url + "/ferry", "a < b", "Ada Quill")
    assert (ferry.published.hour, pier.url, len(pier.text)) == (9, site.url + "/pier", 1400)


def test_other_json_is_not_taken_for_an_article(site, fetcher):
    site["/data"] = {"items": []}
    with pytest.raises(ScrapeError, match="not a JSON Feed"):
        read_listing(site.url + "/data", fetcher, Window())


@pytest.mark.parametrize("path", ["/sitemap.txt", "/index.xml"])
@pytest.mark.parametrize("form", ["text", "gzipped text", "feed", "49 MiB", "49 MiB gzipped"])
def test_every_form_of_sitemap_is_read_alone_and_from_an_index(site, fetcher, path, form):
    urls = [site.url + "/ferry", site.url + "/pier"]
    if "text" in form:
        body = "\ufeff" + "\r\n".join(urls)
    elif form == "feed":
        body = rss(*({"link": url} for url in urls))
    else:
        padding = f"<!--{' ' * 2**20}-->" * 49
        body = f"<urlset>{padding}{''.join(f'<url><loc>{u}</loc></url>' for u in urls)}</urlset>"
    site["/sitemap.txt"] = gzip.compress(body.encode(), 1) if "gzipped" in form else body
    site["/index.xml"] = "<sitemapindex><sitemap><loc>/sitemap.txt</loc></sitemap></sitemapindex>"
    found = read_listing(site.url + path, fetcher, Window())
    assert (sorted(entry.url for entry in found.entries), found.problem) == (urls, "")


@pytest.mark.parametrize(("root", "limit"), [(b"<urlset>", 50), (b"<html>", 15), (b"<rss>", 15)])
def test_only_a_sitemap_may_pass_the_usual_size(site, fetcher, root, limit):
    site["/large"] = gzip.compress(root + b" " * limit * 2**20, 1)
    with pytest.raises(ScrapeError, match=f"larger than {limit} MiB"):
        read_listing(site.url + "/large", fetcher, Window())
