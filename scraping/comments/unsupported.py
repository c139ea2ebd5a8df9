"""Platforms that can be detected but have no public API."""

from collections.abc import Iterator
from typing import ClassVar

from scraping.comments.platform import Finding, Partial, Platform


class Unsupported(Platform):
    markers: ClassVar[tuple[str, ...]]
    obstacle: ClassVar[str]
    remedy = "If the site is yours, export the comments there and import the file."

    def is_present(self) -> bool:
        return any(marker in self.page.html for marker in self.markers)

    def read(self) -> Iterator[Finding]:
        yield Partial(f"{self.label} was seen but cannot be read: {self.obstacle}. {self.remedy}")


class Coral(Unsupported):
    name, label = "coral", "Coral"
    markers = ("coral_thread", "Coral.createStreamEmbed")
    obstacle = "it answers only its administrators"


class OpenWeb(Unsupported):
    name, label = "openweb", "OpenWeb"
    markers = ("launcher.spot.im/spot/", "data-spotim-module")
    obstacle = "its exports need the publisher's token"


class Viafoura(Unsupported):
    name, label = "viafoura", "Viafoura"
    markers = ("cdn.viafoura.net", "vf:container_id", "<vf-conversations")
    obstacle = "it has no public API"


class XenForo(Unsupported):
    name, label = "xenforo", "XenForo"
    markers = ("wp-forum-connect-comments", "/civis/threads/")
    obstacle = "each forum's markup differs"
    remedy = (
        "Set the outlet's CSS selectors, with the link to the forum thread as the next page, "
        "or import an export of the forum."
    )
