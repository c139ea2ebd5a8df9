"""A Discourse topic embedded under the article."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scraping.comments.platform import Finding, Partial, Platform, Removed, count_mismatch
from scraping.dates import parse_time
from scraping.markup import element_to_text, parse_html
from scraping.page import select
from scraping.records import Comment
from scraping.urls import with_query

_VALUE = r"""["']?\s*:\s*["']([^"'\s]+)["']"""
_TOPIC_LINK = re.compile(r"""data-topic-id=["'](\d+)|/t/(?:[^/"'\s]*[^\d/"'\s][^/"'\s]*/)?(\d+)""")
_POSTS_AT_ONCE = 20
_REGULAR_POST = 1
_LIKE = 2


class Discourse(Platform):
    name = "discourse"
    label = "Discourse"

    def is_present(self) -> bool:
        return "DiscourseEmbed" in self.page.html and bool(self._forum())

    def read(self) -> Iterator[Finding]:
        if not (topic_id := self._topic_id()):
            yield Partial("The Discourse forum has no topic for the page yet.")
            return
        topic = f"{self._forum()}/t/{topic_id}"
        stream = self.fetcher.get(f"{topic}.json").json()["post_stream"]
        posts = {post["id"]: post for post in stream["posts"]}
        ids_by_number: dict[int, str] = {}
        yield from post_findings(stream["posts"], topic, ids_by_number)
        # By id, because asking for a page past the end redirects to the last one.
        missing = [post_id for post_id in stream.get("stream", []) if post_id not in posts]
        for start in range(0, len(missing), _POSTS_AT_ONCE):
            query = urlencode({"post_ids[]": missing[start : start + _POSTS_AT_ONCE]}, doseq=True)
            more = self.fetcher.get(f"{topic}/posts.json?{query}").json()["post_stream"]["posts"]
            posts |= {post["id"]: post for post in more}
            yield from post_findings(more, topic, ids_by_number)
        if not stream.get("stream") or not posts.keys() >= set(missing):
            yield count_mismatch()

    def _forum(self) -> str:
        url = self.page.resolve(self.search(f"discourseUrl{_VALUE}").replace("\\/", "/"))
        return (url or "").rstrip("/")

    def _topic_id(self) -> str:
        if topic_id := self.search(r"""(?s)DiscourseEmbed.{0,600}?topicId["']?\s*:\s*["']?(\d+)"""):
            return topic_id
        # Only the address that the page declares: the forum imports any that it does not know.
        declared = self.search(f"discourseEmbedUrl{_VALUE}").replace("\\/", "/")
        if not declared:
            return ""
        url = with_query(f"{self._forum()}/embed/comments", embed_url=declared)
        match = _TOPIC_LINK.search(self.fetcher.get(url).text)
        return (match[1] or match[2]) if match else ""


def post_findings(
    posts: list[dict[str, Any]], topic_url: str, ids_by_number: dict[int, str]
) -> Iterator[Finding]:
    """Replies name their parent by its number in the topic, which `ids_by_number` collects."""
    comments = [post for post in posts if post["post_number"] > 1]  # the first is the article
    ids_by_number.update((post["post_number"], str(post["id"])) for post in comments)
    for post in comments:
        if any(map(post.get, ("hidden", "cooked_hidden", "user_deleted", "deleted_at"))):
            yield Removed(str(post["id"]))
        elif post.get("post_type", _REGULAR_POST) == _REGULAR_POST:
            actions = post.get("actions_summary") or []
            yield Comment(
                id=str(post["id"]),
                text=_text(post["cooked"]),
                parent=ids_by_number.get(post.get("reply_to_post_number") or 0),
                author=post.get("username") or "",
                published=parse_time(post.get("created_at") or ""),
                url=f"{topic_url}/{post['post_number']}",
                votes=sum(int(a.get("count", 0)) for a in actions if a.get("id") == _LIKE),
            )


def _text(cooked: str) -> str:
    body = parse_html(cooked)
    # The name above a quotation, a link's preview and a picture's size are not the writer's words.
    for element in select(body, "aside.quote > .title, aside.onebox > article, .lightbox .meta"):
        element.drop_tree()
    return element_to_text(body)
