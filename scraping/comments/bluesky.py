"""The Bluesky posts that link the article, with their replies. Each outlet opts in."""

from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any

from scraping.comments.platform import Finding, Partial, Platform, Removed, follow_cursor
from scraping.dates import parse_time
from scraping.errors import ScrapeError
from scraping.extraction.metadata import canonical_url
from scraping.fetching.response import StatusError
from scraping.markup import letters_of, typed_to_text
from scraping.records import Comment
from scraping.urls import url_key, with_query

API = "https://api.bsky.app/xrpc"  # its cached twin, public.api.bsky.app, refuses searches
# The first is how an author asks not to be shown to readers who are signed out.
_HIDING_LABELS = {"!no-unauthenticated", "!hide", "!takedown"}
_DEEPEST = 1000

Post = dict[str, Any]


class Bluesky(Platform):
    name = "bluesky"
    label = "Bluesky"

    def is_present(self) -> bool:
        return self.options.bluesky

    def read(self) -> Iterator[Finding]:
        url = canonical_url(self.page)
        own = {url_key(url), url_key(self.page.url)}

        def search(cursor: str | None) -> tuple[list[Post], str | None]:
            start = {"cursor": cursor} if cursor else {}
            found = self._get("searchPosts", q=url, url=url, sort="latest", limit=100, **start)
            return found["posts"], found.get("cursor") if found["posts"] else None

        posts: list[Post] = []
        try:
            for post in follow_cursor(search):
                posts.append(post)
        except StatusError as error:
            if error.response.status not in (401, 403):
                raise
            if not posts:
                raise ScrapeError("Its search is closed to readers without an account.") from None
            yield Partial("Bluesky's search gives only the newest 100 posts that link an article.")
        # The search also finds addresses that only resemble this one.
        posts = [post for post in posts if own.intersection(map(url_key, _links(post["record"])))]
        if not posts:
            yield Partial()
        seen: set[str] = set()
        for post in reversed(posts):  # oldest first: a reply may link the article too
            if post["uri"] not in seen:
                yield from self._thread(post, own, seen)

    def _thread(self, first: Post, own: set[str], seen: set[str]) -> Iterator[Finding]:
        answer: dict[str, Any] = {"thread": {"post": first}}
        if first.get("replyCount") != 0:
            try:
                answer = self._get(
                    "getPostThread", uri=first["uri"], depth=_DEEPEST, parentHeight=0
                )
            except StatusError as error:
                if b'"NotFound"' not in error.response.body:  # deleted since it was indexed
                    raise
                yield Removed(_id(first["uri"]))
                return
        hidden = answer.get("threadgate", {}).get("record", {}).get("hiddenReplies", [])
        waiting: list[tuple[dict[str, Any], str | None]] = [(answer["thread"], None)]
        while waiting:
            node, parent = waiting.pop()
            if not (post := node.get("post")):
                continue  # blocked, or not found
            seen.add(post["uri"])
            replies, post_id = node.get("replies", []), _id(post["uri"])
            if len(replies) < post.get("replyCount", 0):
                yield Partial()
            text = self._own_words(post["record"], own)
            labels = {
                label["val"] for of in (post, post["author"]) for label in of.get("labels", [])
            }
            if post["uri"] in hidden or labels & _HIDING_LABELS:
                yield Removed(post_id)
            elif text:
                # No `url`: a post's address names its author's account.
                yield Comment(
                    id=post_id,
                    text=text,
                    parent=parent,
                    author=post["author"]["handle"],
                    published=parse_time(post["record"]["createdAt"]),
                    votes=post.get("likeCount"),
                )
            waiting += ((reply, post_id if text else parent) for reply in reversed(replies))

    def _own_words(self, record: dict[str, Any], own: set[str]) -> str:
        """The text without the article's link. Empty if the post only passes on its headline."""
        text = record["text"].encode()  # facets count bytes
        facets = sorted(record.get("facets", []), key=lambda facet: -facet["index"]["byteStart"])
        for facet in facets:
            if any(url_key(feature.get("uri", "")) in own for feature in facet["features"]):
                text = text[: facet["index"]["byteStart"]] + text[facet["index"]["byteEnd"] :]
        words = typed_to_text(text.decode(errors="replace"))
        headlines = self._headlines | {letters_of(_card(record).get("title", ""))}
        return "" if letters_of(words) in headlines - {""} else words

    @cached_property
    def _headlines(self) -> set[str]:
        shown = (element.text_content() for element in self.page.tree.iter("title", "h1"))
        return set(map(letters_of, (self.page.meta("og:title"), *shown)))

    def _get(self, method: str, **parameters: str | int) -> dict[str, Any]:
        url = with_query(f"{API}/app.bsky.feed.{method}", **parameters)
        # A documented public API, called because the user asked for it, is not crawling.
        return self.fetcher.get(url, obey_robots=False).json()


def _id(uri: str) -> str:
    """A digest, since the URI names the author's account."""
    return "bsky-" + sha256(uri.encode()).hexdigest()[:24]


def _card(record: dict[str, Any]) -> dict[str, Any]:
    embed = record.get("embed", {})
    return embed.get("media", embed).get("external", {})  # under "media" beside a quoted post


def _links(record: dict[str, Any]) -> list[str]:
    features = [feature for facet in record.get("facets", []) for feature in facet["features"]]
    return [each["uri"] for each in (_card(record), *features) if "uri" in each]
