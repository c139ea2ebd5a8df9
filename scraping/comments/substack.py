"""Substack, through the unofficial API that its own pages use."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from scraping.comments.platform import Finding, Partial, Platform, Removed
from scraping.dates import parse_time
from scraping.markup import typed_to_text
from scraping.records import Comment
from scraping.urls import outlet_name


class Substack(Platform):
    name = "substack"
    label = "Substack"

    def is_present(self) -> bool:
        hosted = outlet_name(self.page.url).endswith(".substack.com")
        return bool(self._slug()) and (
            hosted or bool(self.search(r'(window\._preloads|id="preloads-json")'))
        )

    def read(self) -> Iterator[Finding]:
        post = self._get_json(f"posts/{self._slug()}")
        data = self._get_json(
            f"post/{int(post['id'])}/comments?all_comments=true&sort=oldest_first"
        )
        waiting = [(comment, None) for comment in reversed(data["comments"])]
        count = 0
        while waiting:
            comment, parent = waiting.pop()
            children = reversed(comment.get("children") or [])
            waiting += ((child, comment["id"]) for child in children)
            count += 1
            yield self._finding(comment, parent)
        # Comments for paying readers come back as an empty list, not as an error.
        if data.get("more") or count < post["comment_count"]:
            yield Partial("Substack showed only some comments; others may be for subscribers.")

    def _finding(self, comment: dict[str, Any], enclosing: int | None) -> Finding:
        if comment.get("deleted") or not comment.get("body"):
            return Removed(str(comment["id"]))
        parent = (comment.get("ancestor_path") or "").rpartition(".")[2] or enclosing
        return Comment(
            id=str(comment["id"]),
            text=typed_to_text(comment["body"]),
            parent=str(parent) if parent else None,
            author=comment.get("name") or "",
            published=parse_time(comment.get("date") or ""),
            url=urljoin(self.page.url, f"/p/{self._slug()}/comment/{comment['id']}"),
            votes=int(comment.get("reaction_count") or 0),
        )

    def _slug(self) -> str:
        match = re.fullmatch(r"/p/([^/]+)/?", urlsplit(self.page.url).path)
        return match[1] if match else ""

    def _get_json(self, path: str) -> dict[str, Any]:
        return self.fetcher.get(urljoin(self.page.url, f"/api/v1/{path}")).json()
