"""Ghost's own comments, through the members' API, which anyone may read."""

from collections.abc import Iterator
from typing import Any

from scraping.comments.platform import (
    AsOf,
    Finding,
    Platform,
    Removed,
    count_mismatch,
    page_numbers,
)
from scraping.dates import parse_time
from scraping.markup import html_to_text
from scraping.page import select
from scraping.records import Comment
from scraping.urls import with_query

_EMBED = "script[data-ghost-comments][data-post-id]"


class Ghost(Platform):
    name = "ghost"
    label = "Ghost"

    def is_present(self) -> bool:
        return "data-ghost-comments=" in self.page.html and bool(select(self.page.tree, _EMBED))

    def read(self) -> Iterator[Finding]:
        embed = select(self.page.tree, _EMBED)[0]
        site = self.page.resolve(embed.get("data-ghost-comments")) or ""
        api = f"{site.rstrip('/')}/members/api/comments"
        yield from self._list(api, f"post/{embed.get('data-post-id')}/")

    def _list(self, api: str, route: str, parent: str | None = None) -> Iterator[Finding]:
        ids, totals = set(), set()
        for number in page_numbers():
            # The id breaks ties, or comments of one second could change pages between requests.
            order = "created_at asc, id asc"
            response = self.fetcher.get(
                with_query(f"{api}/{route}", limit=100, order=order, page=number)
            )
            answer = response.json()
            yield AsOf(response.made_at)
            for item in answer["comments"]:
                ids.add(item["id"])
                yield self._finding(item, parent)
                replies = item.get("replies") or []
                yield from (self._finding(reply, item["id"]) for reply in replies)
                # Older versions send only the first three.
                if not parent and len(replies) < item["count"]["replies"]:
                    yield from self._list(api, f"{item['id']}/replies/", item["id"])
            totals.add(answer["meta"]["pagination"]["total"])
            if number >= answer["meta"]["pagination"]["pages"]:
                break
        if totals != {len(ids)}:
            yield count_mismatch()

    def _finding(self, item: dict[str, Any], top_level: str | None) -> Finding:
        if item["status"] != "published":
            return Removed(item["id"])
        return Comment(
            id=item["id"],
            text=html_to_text(item["html"] or ""),
            parent=item.get("in_reply_to_id") or top_level,
            author=(item["member"] or {}).get("name") or "",
            published=parse_time(item["created_at"]),
            url=f"{self.page.url}#ghost-comments-{item['id']}",
            votes=int(item["count"]["likes"]),
        )
