"""Hacker News threads about the article, through Algolia's API. Each outlet opts in."""

from collections.abc import Iterator
from typing import Any

from scraping.comments.platform import Finding, Partial, Platform, Removed
from scraping.dates import parse_time
from scraping.extraction.metadata import canonical_url
from scraping.markup import html_to_text
from scraping.placeholders import is_placeholder
from scraping.records import Comment
from scraping.urls import url_key, with_query

API = "https://hn.algolia.com/api/v1"
_PREFIX = "hn-"  # its ids share an article with those of the outlet's own platform


class HackerNews(Platform):
    name = "hacker news"
    label = "Hacker News"

    def is_present(self) -> bool:
        return self.options.hacker_news

    def read(self) -> Iterator[Finding]:
        key = url_key(canonical_url(self.page))
        search = with_query(
            f"{API}/search",
            query=key,
            restrictSearchableAttributes="url",
            tags="story",
            hitsPerPage=100,
        )
        # It is a text search, which also finds addresses that only resemble this one.
        own = {key, url_key(self.page.url)}
        stories = [
            hit for hit in self._get_json(search)["hits"] if url_key(hit.get("url") or "") in own
        ]
        if not stories:
            yield Partial()
        for story in stories:
            if story.get("num_comments") != 0:
                yield from story_findings(self._get_json(f"{API}/items/{int(story['objectID'])}"))

    def _get_json(self, url: str) -> dict[str, Any]:
        # A documented public API, called because the user asked for it, is not crawling.
        return self.fetcher.get(url, obey_robots=False).json()


def story_findings(story: dict[str, Any]) -> Iterator[Finding]:
    waiting: list[tuple[dict[str, Any], str | None]] = [(c, None) for c in story["children"][::-1]]
    while waiting:
        node, parent = waiting.pop()
        comment_id = f"{_PREFIX}{node['id']}"
        waiting += ((child, comment_id) for child in reversed(node.get("children") or []))
        text = html_to_text(node.get("text") or "")
        if not text or is_placeholder(text):
            yield Removed(comment_id)
        else:
            yield Comment(
                id=comment_id,
                text=text,
                parent=parent,
                author=node.get("author") or "",
                published=parse_time(node.get("created_at") or ""),
                url=f"https://news.ycombinator.com/item?id={node['id']}",
            )
