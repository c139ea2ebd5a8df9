"""A Discourse topic under the article, embedded or linked by its WordPress plugin."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scraping import wordpress
from scraping.comments.platform import Finding, Partial, Platform, Removed, count_mismatch
from scraping.dates import parse_time
from scraping.markup import element_to_text, parse_html
from scraping.page import Page, select
from scraping.records import Comment
from scraping.urls import with_query

_TOPIC_LINK = re.compile(r"""data-topic-id=["'](\d+)|/t/(?:[^/"'\s]*[^\d/"'\s][^/"'\s]*/)?(\d+)""")
_TOPIC_URL = re.compile(r"(.+)/t/(?:[^/]*[^\d/][^/]*/)?(\d+)(?:/\d+)?/?(?:\?.*)?")
_PLUGIN_LINKS = (
    "a.wpdc-discourse-topic-link, .wpdc-join-discussion a, .comment-reply-title a, "
    ".discourse-comments-area > a"
)
_POSTS_AT_ONCE = 20
_REGULAR_POST = 1
_LIKE = 2


class Discourse(Platform):
    name = "discourse"
    label = "Discourse"

    def is_present(self) -> bool:
        return bool(self._forum() or self._linked_topic(self.page) or self._loader())

    def read(self) -> Iterator[Finding]:
        topic = self._embedded_topic() if self._forum() else self._plugin_topic()
        if not topic:
            yield Partial("The Discourse forum has no topic for the page yet.")
            return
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
        url = "DiscourseEmbed" in self.page.html and self.script_value("discourseUrl")
        return (self.page.resolve(url or "") or "").rstrip("/")

    def _embedded_topic(self) -> str:
        topic_id = self.search(r"""(?s)DiscourseEmbed.{0,600}?topicId["']?\s*:\s*["']?(\d+)""")
        # Only the address that the page declares: the forum imports any that it does not know.
        if not topic_id and (declared := self.script_value("discourseEmbedUrl")):
            url = with_query(f"{self._forum()}/embed/comments", embed_url=declared)
            match = _TOPIC_LINK.search(self.fetcher.get(url).text)
            topic_id = (match[1] or match[2]) if match else ""
        return topic_id and f"{self._forum()}/t/{topic_id}"

    def _plugin_topic(self) -> str:
        """The WordPress plugin prints a few chosen replies, and a link to the whole topic."""
        if (topic := self._linked_topic(self.page)) or not (loader := self._loader()):
            return topic
        markup = self.fetcher.get(loader).json()
        return self._linked_topic(Page(markup, self.page.url)) if isinstance(markup, str) else ""

    def _loader(self) -> str:
        """Where the plugin's script gets that markup, if the page leaves it to the script."""
        holders = select(self.page.tree, "#wpdc-comments[data-post-id]")
        api = holders and wordpress.endpoint(self.page, "wp-discourse/v1/discourse-comments")
        return with_query(api, post_id=holders[0].get("data-post-id")) if api else ""

    @staticmethod
    def _linked_topic(page: Page) -> str:
        for link in select(page.tree, _PLUGIN_LINKS) if "/t/" in page.html else ():
            match = _TOPIC_URL.fullmatch(page.resolve(link.get("href")) or "")
            # A reply may well link another topic.
            if match and not link.xpath("ancestor::li | ancestor::blockquote"):
                return f"{match[1]}/t/{match[2]}"
        return ""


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
