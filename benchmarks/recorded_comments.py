"""The comment platforms' part of `benchmarks.recorded_sources`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import httpx

from scraping.comments import disqus, guardian, hacker_news, wordpress
from scraping.comments.platform import Finding, Options, Removed
from scraping.comments.reading import FetchResult, read_comments
from scraping.errors import ScrapeError
from scraping.fetching.fetcher import Fetcher
from scraping.fetching.response import Response
from scraping.markup import html_to_text
from scraping.page import Page
from scraping.records import Comment

Check = tuple[str, int, int]
"""What was counted, how many were read, and how many were expected."""


class Replay(Fetcher):
    """Answers from recordings, by a part of the address. It never opens a connection."""

    def __init__(self, recordings: Mapping[str, Path]) -> None:
        self._recordings = recordings

    def get(self, url: str, **options: Any) -> Response:
        for part, path in self._recordings.items():
            if part in url:
                return Response(url, 200, httpx.Headers(), path.read_bytes())
        raise ScrapeError("Not recorded.")


def replayed(html: str, recordings: Mapping[str, Path], **options: Any) -> FetchResult:
    page = Page(html, "https://recorded.invalid/story")
    return read_comments(page, Replay(recordings), Options(**options))


def findings_of(result: FetchResult) -> list[Finding]:
    [thread] = result.threads
    return [*thread.comments, *map(Removed, thread.removed)]


def objects_with(key: str, path: Path) -> list[dict[str, Any]]:
    """Every JSON object in the file that has `key`, at any depth."""
    found: list[dict[str, Any]] = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        found.extend([node] if key in node else [])
        return node

    json.loads(path.read_bytes(), object_hook=note)
    return found


def tally(findings: Iterable[Finding], shown: int, replies: int, removed: int) -> Iterator[Check]:
    findings = list(findings)
    comments = [finding for finding in findings if isinstance(finding, Comment)]
    whole = (c.text and c.author and getattr(c.published, "tzinfo", None) for c in comments)
    yield "comments", len(comments), shown
    yield "with text, author and zoned time", sum(map(bool, whole)), shown
    yield "replies", sum(comment.parent is not None for comment in comments), replies
    yield "removed", sum(isinstance(finding, Removed) for finding in findings), removed


def check_wordpress_api(path: Path) -> Iterator[Check]:
    items = json.loads(path.read_bytes())
    replies = sum(item["parent"] > 0 for item in items)
    yield from tally(filter(None, map(wordpress.api_comment, items)), len(items), replies, 0)


def check_wordpress_page(path: Path) -> Iterator[Check]:
    source = path.read_text("utf8")
    depths = re.findall(r'<li id="comment-\d+" class="comment [^"]*depth-(\d+)', source)
    replies = sum(depth != "1" for depth in depths)
    yield from tally(findings_of(replayed(source, {})), len(depths), replies, 0)


def check_disqus(path: Path) -> Iterator[Check]:
    result = replayed("disqus_shortname = 'x'", {disqus.API: path}, disqus_key="key")
    posts = objects_with("raw_message", path)
    shown = [post for post in posts if not post["isDeleted"] and not post["isSpam"]]
    replies = sum(bool(post["parent"]) for post in shown)
    yield from tally(findings_of(result), len(shown), replies, len(posts) - len(shown))
    [envelope] = objects_with("response", path)
    is_last_page = envelope["code"] == 0 and not envelope["cursor"]["hasNext"]
    yield "complete", int(result.threads[0].complete), int(is_last_page)


def check_guardian(path: Path) -> Iterator[Check]:
    comments, answer = objects_with("body", path), json.loads(path.read_bytes())
    if "pages" in answer:
        result = replayed('"commentable":true,"shortUrlId":"/p/x"', {"page=1&": path})
        findings = findings_of(result)
        yield "complete", int(result.threads[0].complete), int(answer["pages"] == 1)
    else:
        findings = list(map(guardian.comment_finding, [answer, *answer["responses"]]))
    shown = [comment for comment in comments if comment["status"] == "visible"]
    replies = sum("responseTo" in comment for comment in shown)
    yield from tally(findings, len(shown), replies, len(comments) - len(shown))


def check_guardian_page(path: Path) -> Iterator[Check]:
    platform = guardian.Guardian(Page(path.read_text("utf8")), Replay({}), Options())
    yield "short ids", int(bool(platform.short_id())), 1
    yield "taken for commentable", int(platform.is_present()), 0


def check_discourse(path: Path) -> Iterator[Check]:
    embed = "DiscourseEmbed = {discourseUrl: 'https://recorded.invalid/', topicId: 1}"
    result = replayed(embed, {"/t/1.json": path})
    posts = [
        p for p in objects_with("cooked", path) if p["post_number"] > 1 and p["post_type"] == 1
    ]
    replies = sum((post["reply_to_post_number"] or 1) > 1 for post in posts)
    yield from tally(findings_of(result), len(posts), replies, 0)
    quoting = sum(bool(re.search("(?m)^> ", c.text)) for c in result.threads[0].comments)
    yield "quoting", quoting, sum("<blockquote" in post["cooked"] for post in posts)


def check_hacker_news_item(path: Path) -> Iterator[Check]:
    story = json.loads(path.read_bytes())
    comments = [node for node in objects_with("text", path) if node["type"] == "comment"]
    replies = sum(comment["parent_id"] != story["id"] for comment in comments)
    yield from tally(hacker_news.story_findings(story), len(comments), replies, 0)


def check_hacker_news_search(path: Path) -> Iterator[Check]:
    """The recorded search is not for this address, so none of its hits may be followed."""
    result = replayed("", {"/search": path}, hacker_news=True)
    yield "hits followed", len(result.errors) + len(findings_of(result)), 0


def check_hacker_news_markup(path: Path) -> Iterator[Check]:
    bodies = [node["text"] for node in objects_with("text", path) if node["text"]]
    texts = list(map(html_to_text, bodies))
    yield "free of markup", sum(not re.search("<[pi]>|&#x2|&quot;", t) for t in texts), len(bodies)
    quoting = sum(bool(re.search(r"(^|<p>|\n|<code>)\s*(<i>)?&gt;", body)) for body in bodies)
    yield "quoting", sum(bool(re.search("(?m)^> ", text)) for text in texts), quoting


COMMENT_CHECKS: dict[str, Callable[[Path], Iterator[Check]]] = {
    "platforms/wordpress/rest-comments-*": check_wordpress_api,
    "platforms/wordpress/*.html": check_wordpress_page,
    "platforms/disqus/*list*.json": check_disqus,
    "platforms/disqus/error-*.json": check_disqus,
    "platforms/guardian/*.json": check_guardian,
    "platforms/guardian/*.html": check_guardian_page,
    "platforms/discourse/*.json": check_discourse,
    "platforms/hackernews/algolia-item-*": check_hacker_news_item,
    "platforms/hackernews/algolia-search-*": check_hacker_news_search,
    "platforms/hackernews/comment-bodies-*": check_hacker_news_markup,
}
