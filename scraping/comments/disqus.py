"""Disqus, through its API and the user's own key."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from scraping.comments.platform import Finding, Partial, Platform, Removed, follow_cursor
from scraping.errors import ScrapeError
from scraping.extraction.metadata import canonical_url
from scraping.fetching.response import StatusError
from scraping.markup import html_to_text, typed_to_text
from scraping.records import Comment
from scraping.urls import is_front_page, with_query

API = "https://disqus.com/api/3.0/threads/listPosts.json"
_UNKNOWN_THREAD, _BAD_KEY = 2, 5
_FORUM = (
    r"""disqus_?[sS]hortname["']?\s*[:=]\s*["']([\w-]+)["']""",
    r"/([\w-]+)\.disqus\.com\\?/embed\.js",
    r"""["']([\w-]+)["']\s*\+\s*["']\.disqus\.com\\?/embed\.js""",  # as Hugo writes it
    r"disqus\.com\\?/forums\\?/([\w-]+)\\?/embed\.js",
)
_IN_SETTINGS = r'"disqus":\s*\{[^{}]{0,2000}?"'  # Drupal's, up to the name of a key
# In our own words, because Disqus's may repeat the key.
_ERRORS = {
    _BAD_KEY: "The key in TOPICSITE_DISQUS_KEY was refused.",
    11: "A public key works only in browsers: set TOPICSITE_DISQUS_KEY to the secret key.",
    13: "The key's hourly allowance is used up.",
    14: "The hourly allowance of the key's account is used up.",
}
_TEMPORARY = (13, 14, 15, 16)  # the last two are its own failure and a time-out


class Disqus(Platform):
    name = "disqus"
    label = "Disqus"
    _key_name = "api_secret"

    def is_present(self) -> bool:
        return "disqus" in self.page.html and bool(self._forum())

    def read(self) -> Iterator[Finding]:
        if not self.options.disqus_key:
            yield Partial(
                "Disqus comments need a key: register an application with Disqus and set "
                "TOPICSITE_DISQUS_KEY to its secret key."
            )
            return
        for thread in self._thread_names():
            url = with_query(API, forum=self._forum(), limit=100, order="asc", **thread)
            data = self._get_json(url)
            if data["code"] == _BAD_KEY:
                self._key_name = "api_key"  # The two kinds of key look alike.
                data = self._get_json(url)
            if data["code"] != _UNKNOWN_THREAD:
                yield from map(post_finding, self._posts(url, data))
                return
        yield Partial("Disqus knows no thread for the page.")

    def _posts(self, url: str, first: dict[str, Any]) -> Iterator[dict[str, Any]]:
        def fetch(cursor: str | None) -> tuple[list[Any], str | None]:
            data = self._get_json(with_query(url, cursor=cursor)) if cursor else first
            if code := int(data["code"]):
                message = _ERRORS.get(code, f"The API answered with error {code}.")
                raise ScrapeError(message, temporary=code in _TEMPORARY)
            # `next` is filled on the last page too.
            return data["response"], data["cursor"]["next"] if data["cursor"]["hasNext"] else None

        return follow_cursor(fetch)

    def _get_json(self, url: str) -> dict[str, Any]:
        try:
            # A documented API called with the user's own key is not crawling.
            secret = {self._key_name: self.options.disqus_key}
            return self.fetcher.get(url, secret=secret, obey_robots=False).json()
        except StatusError as error:
            is_json = error.response.body.lstrip().startswith(b"{")
            if not (is_json and error.response.json().get("code")):
                raise
            return error.response.json()

    def _forum(self) -> str:
        return self.search(*_FORUM) or self.script_value(f"{_IN_SETTINGS}(?:disqus_)?domain")

    def _thread_names(self) -> Iterator[dict[str, str]]:
        name = rf"disqus_?[iI]dentifier|\bpage\.identifier|{_IN_SETTINGS}identifier"
        if identifier := self.script_value(name):
            yield {"thread:ident": identifier}
        declared = self.script_value(rf"disqus_?[uU]rl|this\.page\.url|{_IN_SETTINGS}url")
        for link in dict.fromkeys((self.page.resolve(declared), canonical_url(self.page))):
            if link and (not is_front_page(link) or is_front_page(self.page.url)):
                yield {"thread:link": link}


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
