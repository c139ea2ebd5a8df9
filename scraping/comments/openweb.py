"""OpenWeb, once Spot.IM, through its export of one conversation and the publisher's token."""

from collections.abc import Container, Iterator
from typing import Any

from scraping.comments.platform import Finding, Partial, Platform, Removed, body_text, token_errors
from scraping.dates import parse_time
from scraping.page import select
from scraping.records import Comment
from scraping.urls import with_query

API = "https://open-api.spot.im/v1/spot-conversation-events/text-only"
# Its other modules, such as "recirculation", show teasers.
_EMBED = "[data-spotim-module='spotim-launcher'], [data-spotim-module='conversation']"
_REMOVALS = ("deleted", "rejected", "blocked")


class OpenWeb(Platform):
    name = "openweb"
    label = "OpenWeb"

    def is_present(self) -> bool:
        html = self.page.html
        return "launcher.spot.im/" in html or bool(
            "data-spotim-module" in html and select(self.page.tree, _EMBED)
        )

    def read(self) -> Iterator[Finding]:
        if not self.options.openweb_token:
            yield Partial(
                "OpenWeb was seen but cannot be read without the publisher's export token. If the "
                "site is yours, enter the token in the outlet's settings, or import an export."
            )
            return
        spot = self.search(r"spot\.im/spot/(sp_\w+)", r"""(?i)spot.?id\W{1,8}(sp_\w+)""")
        post_ids = (element.get("data-post-id") for element in select(self.page.tree, _EMBED))
        post = next(filter(None, post_ids), "") or self.script_value("postId")
        if not (spot and post):
            yield Partial("The page does not say which OpenWeb conversation is its own.")
            return
        # Without `count`, the export holds every message.
        url = with_query(API, spot_id=spot, post_id=post, etag=0)
        secret = {"token": self.options.openweb_token}
        with token_errors():
            export = self.fetcher.get(url, secret=secret, obey_robots=False).json()
        yield from _findings(export)
        if not export["events"]:
            yield Partial()  # A deletion is an event too, so this may be another conversation.


def _findings(export: dict[str, Any]) -> Iterator[Finding]:
    """Replays the events, since a later one may edit or remove what an earlier one created."""
    messages: dict[str, dict[str, Any]] = {}
    with_replies: set[str] = set()
    for event in export["events"]:
        if "message" in event:
            message = messages.setdefault(event["message"]["id"], {})
            message |= event["message"]
            if event["type"].endswith(_REMOVALS):
                message["content"] = None
            if event["type"].endswith("-anonymous"):
                message["user_id"] = message["nick_name"] = None
            if event["type"] == "comment-deleted":  # Unlike "comment-soft-deleted".
                with_replies.add(message["id"])
    users = export.get("users") or {}
    for message_id, message in messages.items():
        if message.get("content") is None or _parent(message_id, with_replies):
            yield Removed(message_id)
            continue
        user = users.get(message.get("user_id")) or {}
        yield Comment(
            id=message_id,
            text=body_text(message["content"]),
            parent=_parent(message_id, messages),
            author=user.get("display_name")
            or user.get("user_name")
            or message.get("nick_name")
            or "",
            published=parse_time(message.get("written_at")),
        )


def _parent(message_id: str, known: Container[str]) -> str | None:
    """A reply's id continues that of the comment that it is under."""
    while message_id := message_id.rpartition("_")[0]:
        if message_id in known:
            return message_id
    return None
