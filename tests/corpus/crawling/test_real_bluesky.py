"""Against Bluesky's development network: `.ci/bluesky run pytest -m slow THIS_FILE`.

Its search only matches a post's text, so posts that link by a card alone are left to the adapter's
own tests. All posts are fictional and model-written.
"""

import os
from uuid import uuid4

import httpx
import pytest
from django.utils import timezone

from scraping.comments import bluesky
from tests.workers import wait_until
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.models import Comment, ScrapePlan

URL = os.environ.get("TOPICSITE_TEST_BLUESKY_URL", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db,
    pytest.mark.skipif(not URL, reason="needs .ci/bluesky"),
]


class Account:
    def __init__(self, name):
        self._headers = {}
        made = self._call(
            "server.createAccount",
            handle=f"{name}.test",
            email=f"{name}@test.com",
            password=uuid4().hex,
        )
        self._did, self._headers = made["did"], {"Authorization": f"Bearer {made['accessJwt']}"}

    def _call(self, method, **fields):
        url = f"{os.environ['TOPICSITE_TEST_BLUESKY_PDS']}/xrpc/com.atproto.{method}"
        sent = httpx.post(url, json=fields, headers=self._headers, timeout=60, trust_env=False)
        return sent.raise_for_status().json()

    def create(self, kind, key=None, **record):
        record["createdAt"] = timezone.now().isoformat()
        where = {"repo": self._did, "collection": f"app.bsky.{kind}"} | (
            {"rkey": key} if key else {}
        )
        made = self._call("repo.createRecord", record=record, **where)
        return {"uri": made["uri"], "cid": made["cid"]}

    def share(self, text, url):
        span = {"byteStart": len(text.encode()), "byteEnd": len((text + url).encode())}
        link = {"index": span, "features": [{"$type": "app.bsky.richtext.facet#link", "uri": url}]}
        return self.create("feed.post", text=text + url, facets=[link])

    def reply(self, text, root, parent=None):
        return self.create("feed.post", text=text, reply={"root": root, "parent": parent or root})

    def delete(self, post):
        key = post["uri"].rpartition("/")[2]
        self._call("repo.deleteRecord", repo=self._did, collection="app.bsky.feed.post", rkey=key)


def indexed(post):
    url = f"{URL}/xrpc/app.bsky.feed.getPosts"
    return httpx.get(url, params={"uris": post["uri"]}, timeout=60, trust_env=False).json()["posts"]


def outline():
    texts = dict(Comment.objects.values_list("source_id", "text"))
    return {c.text: (texts.get(c.parent_source_id), c.votes) for c in Comment.objects.all()}


def test_the_posts_that_link_an_article_are_its_comments_until_they_are_deleted(paper, monkeypatch):
    monkeypatch.setattr(bluesky, "API", f"{URL}/xrpc")
    paper.publish("ferry")
    url = paper.url + "ferry"
    ada, shy = Account("ada-quill"), Account("shy-reader")
    labels = {
        "$type": "com.atproto.label.defs#selfLabels",
        "values": [{"val": "!no-unauthenticated"}],
    }
    shy.create("actor.profile", "self", labels=labels)
    first = ada.share("Café prices for a crossing. ", url)
    shy.create("feed.like", subject=first)
    answer = ada.reply("And no café on board.", first)
    last = ada.reply("There was one in June.", first, answer)
    ada.reply("Only the headline was shared.", ada.share("ferry ", url))
    ada.share("Another article. ", url + "-two")
    private = shy.share("For those who are signed in. ", url)
    wait_until(lambda: indexed(private) and indexed(last) and indexed(first)[0]["likeCount"])

    outlet = scrape_url(paper.url).outlet
    assert outline() == {}
    ScrapePlan.objects.update(bluesky=True)
    assert scrape_outlet(outlet).failed == 0
    assert outline() == {
        "Café prices for a crossing.": (None, 1),
        "And no café on board.": ("Café prices for a crossing.", 0),
        "There was one in June.": ("And no café on board.", 0),
        "Only the headline was shared.": (None, 0),
    }
    assert "did:" not in str(list(Comment.objects.values()))

    ada.delete(last)
    wait_until(lambda: not indexed(last) and indexed(answer)[0]["replyCount"] == 0)
    again = scrape_outlet(outlet)
    assert (again.new_comments, again.changed_comments, again.removed_comments) == (0, 0, 1)
