"""Disqus, through its API and the user's own public key."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from scraping.comments.platform import Finding, Partial, Platform, Removed, page_numbers
from scraping.errors import ScrapeError
from scraping.extraction.metadata import canonical_url
from scraping.fetching.response import StatusError
from scraping.markup import html_to_text, typed_to_text
from scraping.records import Comment
from scraping.urls import with_query

API = "https://disqus.com/api/3.0/threads/listPosts.json"
_VALUE = r"""["']?\s*[:=]\s*["']([^"'\n]+)["']"""
_UNKNOWN_THREAD, _BAD_KEY, _HOURLY_LIMIT = 2, 5, 13


class Disqus(Platform):
    name = "disqus"
    label = "Disqus"

    def is_present(self) -> bool:
        return "disqus" in self.page.html and bool(self._forum())

    def read(self) -> Iterator[Finding]:
        if not self.options.disqus_key:
            yield Partial(
                "Disqus comments need a key: register an application with Disqus and set "
                "TOPICSITE_DISQUS_KEY to its public key."
            )
            return
        for thread in self._thread_names():
            url = with_query(API, forum=self._forum(), limit=100, order="asc", **thread)
            data = self._get_json(url)
            if data["code"] != _UNKNOWN_THREAD:
                yield from self._posts(url, data)
                return
        yield Partial("Disqus knows no thread for the page.")

    def _posts(self, url: str, data: dict[str, Any]) -> Iterator[Finding]:
        cursors = set()
        for _ in page_numbers():
            if data["code"]:
                raise _error(data["code"])
            yield from map(post_finding, data["response"])
            if not data["cursor"]["hasNext"]:  # `next` is filled on the last page too
                return
            if (cursor := data["cursor"]["next"]) in cursors:
                raise ScrapeError("The API gives the same page again and again.")
            cursors.add(cursor)
            data = self._get_json(with_query(url, cursor=cursor))

    def _get_json(self, url: str) -> dict[str, Any]:
        try:
            # A documented API called with the user's own key is not crawling.
            secret = {"api_key": self.options.disqus_key}
            return self.fetcher.get(url, secret=secret, obey_robots=False).json()
        except StatusError as error:
            if not error.response.body.lstrip().startswith(b"{") or not error.response.json().get(
                "code"
            ):
                raise
            return error.response.json()

    def _forum(self) -> str:
        return self.search(
            r"""disqus_?[sS]hortname["']?\s*[:=]\s*["']([\w-]+)["']""",
            r"/([\w-]+)\.disqus\.com\\?/embed\.js",
        )

    def _thread_names(self) -> Iterator[dict[str, str]]:
        if identifier := self.search(rf"(?:disqus_?[iI]dentifier|\bpage\.identifier){_VALUE}"):
            yield {"thread:ident": _unescaped(identifier)}
        link = self.search(rf"(?:disqus_?[uU]rl|this\.page\.url){_VALUE}")
        yield {"thread:link": _unescaped(link) or canonical_url(self.page)}


def post_finding(post: dict[str, Any]) -> Finding:
    if post.get("isDeleted") or post.get("isSpam") or post.get("isApproved") is False:
        return Removed(str(post["id"]))
    created = datetime.fromisoformat(post["createdAt"])
    return Comment(
        id=str(post["id"]),
        text=html_to_text(post["message"]) or typed_to_text(post.get("raw_message") or ""),
        parent=str(post["parent"]) if post.get("parent") else None,
        author=(post.get("author") or {}).get("name") or "",
        published=created.replace(tzinfo=created.tzinfo or UTC),
        url=post.get("url") or "",
        votes=int(post.get("likes") or 0) - int(post.get("dislikes") or 0),
    )


def _error(code: int) -> ScrapeError:
    """In our own words, because Disqus's may repeat the key."""
    if code == _BAD_KEY:
        return ScrapeError("The key in TOPICSITE_DISQUS_KEY was refused.")
    if code == _HOURLY_LIMIT:
        return ScrapeError("The key's hourly allowance is used up.", temporary=True)
    return ScrapeError(f"The API answered with error {int(code)}.", temporary=True)


def _unescaped(literal: str) -> str:
    return json.loads(f'"{literal}"')
