"""WordPress's own export (WXR), from Tools → Export."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from scraping.dates import Time, parse_time
from scraping.files.entries import Entry, FileError, Found, LeftOut, Rejected
from scraping.files.xml_stream import Element, elements, name_of, place_of, text_in
from scraping.markup import html_to_line, html_to_text
from scraping.records import Article, Comment, Thread
from scraping.urls import outlet_name
from scraping.wordpress import COMMENT_TYPES

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
# WordPress's own shortcodes for media. Other square brackets may be the author's words.
_SHORTCODE = re.compile(
    r"\[(caption|embed)\b[^\[\]]*\][^\[]*\[/\1\]|\[/?(?:caption|gallery|audio|video|playlist)\b[^\[\]]*\]"
)


def read_wordpress(path: Path) -> Iterator[Entry]:
    site, is_export = "", False
    bylines: dict[str, str] = {}
    for element in elements(path, depth=2):
        name = name_of(element)
        if element.tag == "link":
            site = outlet_name(element.text or "")
        elif name == "wxr_version":
            is_export = True
        elif name == "author":
            bylines[text_in(element, "author_login")] = text_in(element, "author_display_name")
        elif name == "item" and not is_export:
            break
        elif name == "item":
            yield from _item(element, site, bylines)
    if not is_export:
        raise FileError("This is a feed, not a WordPress export; add the feed by its address.")


def _item(item: Element, site: str, bylines: dict[str, str]) -> Iterator[Entry]:
    post_type = text_in(item, "post_type")
    if post_type != "post" and item.find("{*}comment") is None:
        yield LeftOut("pages, media and other items that are not posts")
        return
    if text_in(item, "status") != "publish" or text_in(item, "post_password"):
        yield LeftOut("drafts, private and password-protected posts")
        return

    url = item.findtext("link", "").strip()
    comments, removed = [], []
    for element in item.iterfind("{*}comment"):
        approval = text_in(element, "comment_approved")
        if text_in(element, "comment_type") not in COMMENT_TYPES:
            yield LeftOut("pingbacks and trackbacks")
        elif approval != "1":
            yield LeftOut("comments that are not approved")
            if approval in ("spam", "trash"):
                removed.append(text_in(element, "comment_id"))
        elif not (comment := _comment(element, url)).text:
            yield LeftOut("comments without words")
        elif not comment.id:
            yield Rejected(place_of(element), "The comment has no wp:comment_id.")
        else:
            comments.append(comment)

    markup = _SHORTCODE.sub("", item.findtext(_CONTENT, ""))
    login = text_in(item, "creator")
    article = Article(
        id=text_in(item, "post_id"),
        outlet=site,
        url=url,
        title=html_to_line(item.findtext("title", "")),
        text=html_to_text(markup, mark_quotes=False, keep_newlines=True),
        byline=bylines.get(login) or login,
        published=_time(item, "post_date"),
        threads=(Thread(tuple(comments), removed=tuple(removed)),),
    )
    if article.text or article.url:
        yield Found(place_of(item), article)
    else:
        yield Rejected(place_of(item), "The post has neither text nor a link.")


def _comment(element: Element, post_url: str) -> Comment:
    comment_id, parent = text_in(element, "comment_id"), text_in(element, "comment_parent")
    return Comment(
        id=comment_id,
        text=html_to_text(text_in(element, "comment_content"), keep_newlines=True),
        parent=None if parent in ("", "0") else parent,
        author=html_to_line(text_in(element, "comment_author")),
        published=_time(element, "comment_date"),
        url=post_url and f"{post_url}#comment-{comment_id}",
    )


def _time(element: Element, name: str) -> Time | None:
    """The time in UTC has no suffix, and is all zeros where WordPress only has the local one."""
    universal = parse_time(text_in(element, f"{name}_gmt"))
    if isinstance(universal, datetime):
        return universal.replace(tzinfo=universal.tzinfo or UTC)
    return parse_time(text_in(element, name))
