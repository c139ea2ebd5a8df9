"""Viafoura, through the API that its widget calls for a reader who is not signed in."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from scraping.comments.platform import (
    Finding,
    Partial,
    Platform,
    Removed,
    body_text,
    count_mismatch,
    follow_cursor,
)
from scraping.dates import parse_time
from scraping.fetching.response import StatusError
from scraping.records import Comment
from scraping.urls import with_query

SITES = "https://tyrion.viafoura.co/v3/sections/sites"
API = "https://livecomments.viafoura.co/v4/livecomments"


class Viafoura(Platform):
    name = "viafoura"
    label = "Viafoura"

    def is_present(self) -> bool:
        markers = ("cdn.viafoura.net", "vf:container_id", "<vf-conversations")
        return any(marker in self.page.html for marker in markers)

    def read(self) -> Iterator[Finding]:
        own_id = self.page.tree.xpath("string(//vf-conversations/@vf-container-id)")
        if not (container_id := own_id or self.page.meta("vf:container_id")):
            yield Partial(
                "Viafoura was seen but cannot be read: the page names no conversation. "
                "If the site is yours, export the comments there and import the file."
            )
            return
        if not (site := self._site()):
            yield Partial("Viafoura knows no site at this address.")
            return
        container = self._find(
            with_query(f"{API}/{site}/contentcontainer/id", container_id=container_id)
        )
        if not container or (container.get("settings") or {}).get("is_hidden"):
            yield Partial("Viafoura shows no conversation for the page.")
            return
        root, visible = container["content_container_uuid"], set()
        for item in self._items(f"{API}/{site}/{root}/comments", root):
            if isinstance(finding := _finding(item, root), Comment):
                visible.add(finding.id)
            yield finding
        # The API has no public contract, so only its own count vouches for a reading.
        if len(visible) < container.get("total_visible_content", float("inf")):
            yield count_mismatch()

    def _items(self, url: str, root: str) -> Iterator[dict[str, Any]]:
        threads: dict[str, str] = {}  # each comment's top-level one
        announced: dict[str, int] = {}
        for item in self._pages(with_query(url, reply_limit=50, sorted_by="newest"), root):
            own, parent = item["content_uuid"], item["parent_uuid"]
            threads[own] = threads.get(parent, own)
            if parent == root:
                announced[own] = item.get("total_replies") or 0
            yield item
        sizes = Counter(threads.values())
        for thread, replies in announced.items():
            if sizes[thread] - 1 < replies:
                yield from self._pages(f"{url}/{thread}")

    def _pages(self, url: str, root: str = "") -> Iterator[dict[str, Any]]:
        """With `root`, the pages count top-level comments and not the replies among them."""

        def fetch(cursor: str | None) -> tuple[list[Any], str | None]:
            start = {"starting_from": cursor} if cursor else {}
            answer = self.fetcher.get(with_query(url, limit=100, **start)).json()
            items = answer["contents"]
            counted = [item for item in items if not root or item["parent_uuid"] == root]
            return items, counted[-1]["content_uuid"] if answer["more_available"] else None

        return follow_cursor(fetch)

    def _site(self) -> str:
        host = urlsplit(self.page.url).hostname or ""
        names = dict.fromkeys((self.page.meta("vf:domain"), host, host.removeprefix("www.")))
        sites = (self._find(f"{SITES}/{name}") for name in names if name)
        return next((site["uuid"] for site in sites if site), "")

    def _find(self, url: str) -> dict[str, Any] | None:
        try:
            return self.fetcher.get(url).json()
        except StatusError as error:
            if error.response.status != 404:
                raise
            return None


def _finding(item: dict[str, Any], root: str) -> Finding:
    if item.get("simplified_state", item["state"]) != "visible" or "content" not in item:
        return Removed(item["content_uuid"])
    return Comment(
        id=item["content_uuid"],
        text=body_text(item["content"]),
        parent=None if item["parent_uuid"] == root else item["parent_uuid"],
        # A name costs a request for each author, and would only be made a pseudonym.
        author=item.get("actor_uuid") or "",
        published=parse_time(item["date_created"]),
        votes=int(item.get("total_likes") or 0) - int(item.get("total_dislikes") or 0),
    )
