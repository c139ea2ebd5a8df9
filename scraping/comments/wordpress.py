"""WordPress: the REST API, else the comments in the page, else the post's comment feed."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from scraping import wordpress
from scraping.comments.any_page import COMMENT_ID, comment_number, comment_pages, detected_comments
from scraping.comments.in_page import count_in_heading, linked_pages
from scraping.comments.platform import AsOf, Finding, Partial, Platform, count_mismatch
from scraping.discovery.feeds import item_time, parse_feed
from scraping.errors import HostUnavailableError, ScrapeError
from scraping.fetching.response import LONG_AGO
from scraping.markup import element_to_text, html_to_line, html_to_text, parse_html
from scraping.page import Page, select
from scraping.records import Comment
from scraping.urls import url_key, with_query

_WPDISCUZ = "#wpdcom, #wpcomm, .wpd-comment, .wc-comment"
_PINNED = ".wpd-sticky-comment, .wc-sticky-comment"


class WordPress(Platform):
    name = "wordpress"
    label = "WordPress"

    def is_present(self) -> bool:
        return bool(
            wordpress.endpoint(self.page, "")
            or self.page.meta("generator").startswith(("WordPress", "ClassicPress"))
            or self._feed_url()
            or select(self.page.tree, _WPDISCUZ)
            or any(map(comment_number, select(self.page.tree, ".comment[class*='depth-']")))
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
        ids: set[str] = set()
        totals = set()
        try:
            for batch in wordpress.batches(self.fetcher, url):
                totals.add(batch.total)
                yield AsOf(batch.made_at)
                ids.update(str(item["id"]) for item in batch.items)
                yield from filter(None, map(api_comment, batch.items))
        except ScrapeError as error:
            error.temporary |= bool(totals)  # it worked a moment ago
            raise
        # A deletion between two pages shifts the offsets, so that one comment is skipped.
        if totals not in ({None}, {len(ids)}):
            yield count_mismatch()
        if select(self.page.tree, _WPDISCUZ):
            yield from self._pinned(ids)

    def _pinned(self, in_api: set[str]) -> Iterator[Finding]:
        """The API leaves out what is pinned in wpDiscuz, so the page must account for the rest."""
        pinned = set(map(comment_number, select(self.page.tree, _PINNED))) - in_api
        shown = list(self._comments_in(self.page))
        yield from (comment for comment in shown if comment.id in pinned)
        known, stated = in_api | pinned, count_in_heading(self.page)
        # The page may be a cache's copy from before a comment was pinned.
        adds_up = bool(shown) if stated is None else stated == len(known)
        if not adds_up or not known.issuperset(comment.id for comment in shown):
            yield Partial()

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
        url = with_query(posts, slug=slug, _fields="id")
        found = self.fetcher.get(url).json() if slug else []
        if not isinstance(found, list) or len(found) != 1:
            raise ScrapeError("The API does not know this post.")
        return str(found[0]["id"])

    def _from_page_or_feed(self) -> Iterator[Finding]:
        ids, made_at = set(), []
        for page in linked_pages(self, comment_pages):
            made_at.append(page.made_at)
            for comment in self._comments_in(page):
                ids.add(comment.id)
                yield comment
        try:
            in_feed, is_current = self._feed()
        except ScrapeError:
            if not ids:
                raise
            in_feed, is_current = None, False
        missing = [comment for comment in in_feed or () if comment.id not in ids]
        yield from missing

        if missing and not ids:
            yield Partial(
                "WordPress's API cannot be used, and its feed holds only the newest comments."
            )
        elif not self._is_all(ids, feed_is_empty=in_feed == []):
            note = "WordPress's API cannot be used, so only the comments in the page are read."
            yield Partial(note if ids else "")
        elif missing:
            yield Partial()  # The page is older than the feed.
        elif not is_current and (wordpress.endpoint(self.page, "") or self._feed_url()):
            # Not every cache shows itself, and the API or the feed may once have given later
            # comments than this page has.
            yield AsOf(LONG_AGO)
        else:
            yield from map(AsOf, made_at)

    def _comments_in(self, page: Page) -> Iterator[Comment]:
        for comment in detected_comments(page):
            yield replace(comment, url=f"{self.page.url}#comment-{comment.id}")

    def _is_all(self, ids: set[str], *, feed_is_empty: bool) -> bool:
        pings = select(self.page.tree, "li.pingback, li.trackback")
        if (stated := count_in_heading(self.page)) is not None:
            return self.page.is_whole and len(ids) + len(pings) == stated
        # Under a post without comments, themes print the form and no heading.
        has_only_form = select(self.page.tree, "#commentform") and not comment_number(
            self.page.tree
        )
        return self.page.is_whole and not ids and (feed_is_empty or bool(has_only_form))

    def _feed_url(self) -> str | None:
        own = {url_key(url) for url in (self.page.url, *self.page.links("canonical"))}
        for url in self.page.links("alternate", "application/rss+xml"):
            post = re.sub(r"/feed/?$|(?<=\?)feed=rss2&|&feed=rss2", "", url)
            if post != url and url_key(post) in own:
                return url
        return None

    def _feed(self) -> tuple[list[Comment] | None, bool]:
        """The newest comments, or None if no feed shows them, and whether they are current."""
        if not (url := self._feed_url()):
            return None, False
        # WordPress repeats the requested address in the feed, so no cached copy has this nonce.
        nonce = secrets.token_hex(8)
        if self.fetcher.robots_rules(url).allows(unique := with_query(url, nonce=nonce)):
            url = unique
        response = self.fetcher.get(url)
        items = parse_feed(response).entries
        comments = list(filter(None, map(_feed_comment, items)))
        if items and not comments:
            return None, False
        return comments, nonce.encode() in response.body


def api_comment(item: dict[str, Any]) -> Comment | None:
    if item.get("type", "comment") not in wordpress.COMMENT_TYPES:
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
    match = COMMENT_ID.search(item.get("id", "")) or COMMENT_ID.search(item.get("link", ""))
    body = parse_html(item.content[0].value if item.get("content") else item.get("summary", ""))
    if not match or body.find(".//form") is not None:  # a protected post shows a password form
        return None
    # A reply opens with a translated "In reply to NAME", which links to the parent.
    parent = None
    for link in body.xpath("body/p[1][following-sibling::*][string-length() < 150]/a[1]"):
        if parent := COMMENT_ID.search(link.get("href", "")):
            link.getparent().drop_tree()
    return Comment(
        id=match[1],
        text=element_to_text(body),
        parent=parent[1] if parent else None,
        author=html_to_line(item.get("author", "")),
        published=item_time(item, "published"),
        url=item.get("link", ""),
    )
