"""The Guardian's discussion API. It has no public contract; this follows the site's own client."""

from collections.abc import Iterator
from typing import Any

from scraping.comments.platform import Finding, Platform, Removed, count_mismatch, page_numbers
from scraping.dates import parse_time
from scraping.errors import ScrapeError
from scraping.fetching.response import StatusError
from scraping.markup import html_to_text
from scraping.records import Comment
from scraping.urls import with_query

API = "https://discussion.theguardian.com/discussion-api"
_IS = r'(?:"|&quot;)\s*:\s*(?:"|&quot;)'  # the page's settings are JSON, in places HTML-escaped
_LINEAR_ONLY = "DISCUSSION_ONLY_AVAILABLE_IN_LINEAR_FORMAT"


class Guardian(Platform):
    name = "guardian"
    label = "The Guardian"

    def is_present(self) -> bool:
        # Pages without comments have a short id too.
        return bool(self.short_id()) and bool(
            self.search(r'(commentable(?:"|&quot;)\s*:\s*true)', r'(name="DiscussionWeb")')
        )

    def short_id(self) -> str:
        return self.search(rf"shortUrlId{_IS}(/p/\w+)")

    def read(self) -> Iterator[Finding]:
        threaded, announced = "true", set()
        seen: set[int | str] = set()
        for number in page_numbers():
            data = self._page(number, threaded)
            if data.get("errorCode") == _LINEAR_ONLY:
                threaded = "false"
                data = self._page(number, threaded)
            discussion = _checked(data)["discussion"]
            announced.add(discussion.get("topLevelCommentCount") or 0)
            known = len(seen)
            for comment in discussion["comments"]:
                seen.add(comment["id"])
                yield from map(comment_finding, [comment, *self._replies(comment)])
            if number >= data["pages"] or len(seen) == known:
                break
        if number < data["pages"] or len(announced) > 1 or len(seen) < max(announced):
            yield count_mismatch()

    def _page(self, number: int, threaded: str) -> dict[str, Any]:
        return self._get_json(
            f"/discussion{self.short_id()}",
            page=number,
            pageSize=100,
            orderBy="oldest",
            displayThreaded=threaded,
            maxResponses=100,
        )

    def _replies(self, comment: dict[str, Any]) -> list[dict[str, Any]]:
        replies = comment.get("responses") or []
        if (comment.get("metaData") or {}).get("responseCount", 0) <= len(replies):
            return replies
        path = f"/comment/{int(comment['id'])}"
        data = self._get_json(path, displayThreaded="true", displayResponses="true")
        return _checked(data)["comment"]["responses"]

    def _get_json(self, path: str, **parameters: str | int) -> dict[str, Any]:
        api = self.search(rf"discussionApiUrl{_IS}(https?://[\w.:/-]+)") or API
        # The Guardian's clients give their own name as the key.
        url = with_query(api + path, **parameters, **{"api-key": "topicsite"})
        try:
            return self.fetcher.get(url).json()
        except StatusError as error:
            if _LINEAR_ONLY.encode() not in error.response.body:
                raise
            return error.response.json()


def comment_finding(comment: dict[str, Any]) -> Finding:
    if comment.get("status", "visible") != "visible":
        return Removed(str(comment["id"]))
    # Replies come as one flat list; this names the comment that each really answers.
    parent = (comment.get("responseTo") or {}).get("commentId")
    return Comment(
        id=str(comment["id"]),
        text=html_to_text(comment["body"]),
        parent=str(parent) if parent else None,
        author=(comment.get("userProfile") or {}).get("displayName") or "",
        published=parse_time(comment.get("isoDateTime") or ""),
        url=comment.get("webUrl") or "",
        votes=int(comment.get("numRecommends") or 0),
    )


def _checked(data: dict[str, Any]) -> dict[str, Any]:
    if data.get("status") != "ok":
        raise ScrapeError("The API answered with an error.", temporary=True)
    return data
