"""WordPress: the REST API, else the comments in the page, else the post's comment feed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from scraping import wordpress
from scraping.comments.in_page import comments_in, linked_pages
from scraping.comments.platform import Finding, Partial, Platform, Selectors, changed_meanwhile
from scraping.discovery.feeds import item_time, parse_feed
from scraping.errors import HostUnavailableError, ScrapeError
from scraping.markup import element_to_text, html_to_line, html_to_text, parse_html
from scraping.page import select
from scraping.records import Comment
from scraping.urls import url_key, with_query

_MARKUP = Selectors(
    comment=".comment[class*='depth-']:not(.pingback):not(.trackback), li.comment[id*='comment-']",
    text=".comment-content, .wp-block-comment-content, .comment-text, .comment-body, "
    "li[id^='comment-'], div[id^='comment-'], div[id^='div-comment-']",
    author=".fn, .wp-block-comment-author-name",
    time="time",
    next_page=".comment-navigation a, .comments-pagination a, .wp-block-comments-pagination a",
)
_CLUTTER = (
    ".comment-author, .comment-meta, .comment-metadata, .commentmetadata, .reply, .children, "
    ".comment-reply-link, .comment-awaiting-moderation, #respond"
)
_HEADING = ".comments-title, .wp-block-comments-title, h2#comments, h3#comments"
_QUOTED = re.compile(r'[“„«「"].*[”“»」"]', re.DOTALL)
_COMMENT_ID = re.compile(r"comment-(\d+)$")


class WordPress(Platform):
    name = "wordpress"
    label = "WordPress"

    def is_present(self) -> bool:
        return bool(
            wordpress.endpoint(self.page, "")
            or self.page.meta("generator").startswith(("WordPress", "ClassicPress"))
            or self._feed_url()
            or any(map(_comment_id, select(self.page.tree, ".comment[class*='depth-']")))
        )

    def read(self) -> Iterator[Finding]:
        try:
            yield from self._from_api()
        except HostUnavailableError:
            raise
        except ScrapeError as error:
            yield from self._from_page_or_feed()
            if error.temporary:
                raise  # the page may be an old cached copy: good for adding, not for removing

    def _from_api(self) -> Iterator[Finding]:
        api = wordpress.endpoint(self.page, "wp/v2/comments")
        if not api:
            raise ScrapeError("The page names no API.")
        url = with_query(api, post=self._post_id(), orderby="id", order="asc")
        ids: set[int] = set()
        totals = set()
        try:
            for batch in wordpress.batches(self.fetcher, url):
                totals.add(batch.total)
                ids.update(item["id"] for item in batch.items)
                yield from filter(None, map(api_comment, batch.items))
        except ScrapeError as error:
            error.temporary |= bool(totals)  # it worked a moment ago
            raise
        # A deletion between two pages shifts a living comment out of sight.
        if totals not in ({None}, {len(ids)}):
            yield changed_meanwhile()

    def _post_id(self) -> str:
        hints = [
            *map(unquote, self.page.links("alternate", "application/json")),
            *self.page.body_classes,
            *self.page.links("shortlink"),
            self.page.url,
        ]
        for hint in hints:
            if match := re.search(r"(?:wp/v2/[\w-]+/|^postid-|[?&]p=)(\d+)/?$", hint):
                return match[1]
        slug = PurePosixPath(urlsplit(self.page.url).path).stem  # some permalinks end in .html
        posts = wordpress.endpoint(self.page, "wp/v2/posts") or ""
        found = self.fetcher.get(with_query(posts, slug=slug, _fields="id")).json() if slug else []
        if not isinstance(found, list) or len(found) != 1:
            raise ScrapeError("The API does not know this post.")
        return str(found[0]["id"])

    def _from_page_or_feed(self) -> Iterator[Finding]:
        ids = set()
        for page in linked_pages(self, _MARKUP.next_page):
            for comment in comments_in(page, _MARKUP, _comment_id, _CLUTTER):
                ids.add(comment.id)
                yield replace(comment, url=f"{self.page.url}#comment-{comment.id}")
        pings = select(self.page.tree, "li.pingback, li.trackback")
        if not ids:
            yield from self._from_feed()
        elif len(ids) + len(pings) != self._stated_count():
            yield Partial(
                "WordPress's API cannot be used, so only the comments in the page are read."
            )

    def _stated_count(self) -> int | None:
        headings = " ".join(h.text_content() for h in select(self.page.tree, _HEADING))
        # The heading quotes the post's title, whose numbers count no comments.
        numbers = re.findall(r"\d{1,9}", _QUOTED.sub("", headings).replace(",", ""))
        return max(map(int, numbers), default=None)

    def _feed_url(self) -> str | None:
        own = {url_key(url) for url in (self.page.url, *self.page.links("canonical"))}
        for url in self.page.links("alternate", "application/rss+xml"):
            post = re.sub(r"/feed/?$|(?<=\?)feed=rss2&|&feed=rss2", "", url)
            if post != url and url_key(post) in own:
                return url
        return None

    def _from_feed(self) -> Iterator[Finding]:
        url = self._feed_url()
        items = parse_feed(self.fetcher.get(url)).entries if url else []
        yield from filter(None, map(_feed_comment, items))
        note = "WordPress's API cannot be used, and its feed holds only the newest comments."
        yield Partial(note if items else "")


def api_comment(item: dict[str, Any]) -> Comment | None:
    if item.get("type", "comment") not in ("comment", ""):
        return None
    return Comment(
        id=str(item["id"]),
        text=html_to_text(item["content"]["rendered"]),
        parent=str(item["parent"]) if item.get("parent") else None,
        author=html_to_line(item.get("author_name") or ""),
        published=wordpress.time_of(item, "date"),
        url=item.get("link") or "",
    )


def _feed_comment(item: Any) -> Comment | None:
    match = _COMMENT_ID.search(item.get("id", "")) or _COMMENT_ID.search(item.get("link", ""))
    body = parse_html(item.content[0].value if item.get("content") else item.get("summary", ""))
    if not match or body.find(".//form") is not None:  # a protected post shows a password form
        return None
    # A reply opens with a translated "In reply to NAME", which links to the parent.
    parent = None
    for link in body.xpath("body/p[1][following-sibling::*][string-length() < 150]/a[1]"):
        if parent := _COMMENT_ID.search(link.get("href", "")):
            link.getparent().drop_tree()
    return Comment(
        id=match[1],
        text=element_to_text(body),
        parent=parent[1] if parent else None,
        author=html_to_line(item.get("author", "")),
        published=item_time(item, "published"),
        url=item.get("link", ""),
    )


def _comment_id(element: HtmlElement) -> str:
    matches = map(_COMMENT_ID.search, element.xpath("descendant-or-self::*/@id"))
    return next((match[1] for match in matches if match), "")
