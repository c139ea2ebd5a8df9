"""`topicsite scrape` on a site that is served over TLS. Its text is fictional and model-written."""

import json

import pytest

from tests import sample_pages as pages
from tests.loopback import make_certificate, redirect

pytestmark = pytest.mark.slow


def test_a_site_is_scraped_with_its_comments_once_its_certificate_is_trusted(
    install, new_site, tmp_path, monkeypatch
):
    plain, site = new_site(), new_site(ssl_context=make_certificate(tmp_path, "IP:127.0.0.1"))
    plain["/"] = redirect(f"{site.url}/", 301)
    site["/"] = pages.page("", '<link rel="alternate" type="application/rss+xml" href="/feed">')
    site["/feed"] = pages.rss(f"{site.url}/fares", link=site.url)
    site["/fares"] = pages.article_page(head=pages.wordpress_head(7), published=pages.days_ago(1))
    comments = [pages.wordpress_comment(1), pages.wordpress_comment(2, parent=1)]
    site["/wp-json/wp/v2/comments"] = lambda request: pages.wordpress_collection(request, comments)
    topicsite = install(FETCH_UNTHROTTLED=f"{plain.host},{site.host}")

    refused = topicsite.run("scrape", site.url, check=False)
    assert refused.returncode and "not trusted" in refused.stderr
    assert not site.requests

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
    topicsite.run("scrape", plain.url)
    topicsite.run("scrape")
    rows = {
        kind: list(map(json.loads, text.splitlines())) for kind, text in topicsite.exports().items()
    }
    assert [article["url"] for article in rows["articles"]] == [f"{site.url}/fares"]
    assert [(each["id"], each["parent"]) for each in rows["comments"]] == [("1", None), ("2", "1")]
