"""The XML formats: WordPress's export (WXR), Disqus's export, and OPML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from scraping.dates import Time, parse_time
from scraping.files.entries import Entry, Feed, FileError, Found, LeftOut, Rejected
from scraping.files.xml_stream import Element, elements, name_of, place_of, text_in
from scraping.markup import html_to_line, html_to_text
from scraping.records import Article, Comment, Thread
from scraping.urls import outlet_name, pasted_url, web_url
from scraping.wordpress import COMMENT_TYPES

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
# WordPress's own shortcodes for media. Other square brackets may be the author's words.
_SHORTCODE = re.compile(
    r"\[(caption|embed)\b[^\[\]]*\][^\[]*\[/\1\]|\[/?(?:caption|gallery|audio|video|playlist)\b[^\[\]]*\]"
)
_DISQUS_ID = "{http://disqus.com/disqus-internals}id"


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
            yield from _wordpress_item(element, site, bylines)
    if not is_export:
        raise FileError("This is a feed, not a WordPress export; add the feed by its address.")


def _wordpress_item(item: Element, site: str, bylines: dict[str, str]) -> Iterator[Entry]:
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
        elif not (comment := _wordpress_comment(element, url)).text:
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
        published=_wordpress_time(item, "post_date"),
        threads=(Thread(tuple(comments), removed=tuple(removed)),),
    )
    if article.text or article.url:
        yield Found(place_of(item), article)
    else:
        yield Rejected(place_of(item), "The post has neither text nor a link.")


def _wordpress_comment(element: Element, post_url: str) -> Comment:
    comment_id, parent = text_in(element, "comment_id"), text_in(element, "comment_parent")
    return Comment(
        id=comment_id,
        text=html_to_text(text_in(element, "comment_content"), keep_newlines=True),
        parent=None if parent in ("", "0") else parent,
        author=html_to_line(text_in(element, "comment_author")),
        published=_wordpress_time(element, "comment_date"),
        url=post_url and f"{post_url}#comment-{comment_id}",
    )


def _wordpress_time(element: Element, name: str) -> Time | None:
    """The time in UTC has no suffix, and is all zeros where WordPress only has the local one."""
    universal = parse_time(text_in(element, f"{name}_gmt"))
    if isinstance(universal, datetime):
        return universal.replace(tzinfo=universal.tzinfo or UTC)
    return parse_time(text_in(element, name))


def read_disqus(path: Path) -> Iterator[Entry]:
    """It has comments and their pages' URLs, but no articles. Threads come before all posts."""
    pages: dict[str, Article] = {}
    for element in elements(path, depth=1):
        if name_of(element) == "thread":
            url = web_url(text_in(element, "link")) or ""
            title = html_to_line(text_in(element, "title"))
            pages[element.get(_DISQUS_ID, "")] = Article(url=url, title=title)
        elif name_of(element) == "post":
            yield from _disqus_post(element, pages.get(_disqus_reference(element, "thread") or ""))


def _disqus_post(post: Element, page: Article | None) -> Iterator[Entry]:
    post_id, place = post.get(_DISQUS_ID, ""), place_of(post)
    if page is None or not page.url or not post_id:
        yield Rejected(place, "The comment has no id, or no thread with a web address.")
        return
    # The export keeps the text of these, though the site no longer shows it.
    if "true" in (text_in(post, "isDeleted").lower(), text_in(post, "isSpam").lower()):
        yield LeftOut("comments that were deleted or marked as spam")
        thread = Thread(removed=(post_id,))
    elif text := html_to_text(text_in(post, "message")):
        comment = Comment(
            id=post_id,
            text=text,
            parent=_disqus_reference(post, "parent"),
            author=post.findtext("{*}author/{*}name", ""),
            published=parse_time(text_in(post, "createdAt")),
            url=f"{page.url.partition('#')[0]}#comment-{post_id}",
        )
        thread = Thread((comment,))
    else:
        yield LeftOut("comments without words")
        return
    yield Found(place, replace(page, threads=(thread,)), only_comments=True)


def _disqus_reference(post: Element, name: str) -> str | None:
    target = post.find(f"{{*}}{name}")
    return None if target is None else target.get(_DISQUS_ID)


def read_opml(path: Path) -> Iterator[Entry]:
    for top in elements(path, depth=2):
        for outline in top.iter():
            if name_of(outline) == "outline":
                yield from _opml_feed(outline)


def _opml_feed(outline: Element) -> Iterator[Entry]:
    """An outline without an address is a folder."""
    provided = {name.lower(): value.strip() for name, value in outline.items()}
    if not (address := provided.get("xmlurl") or provided.get("htmlurl")):
        return
    if url := pasted_url(address.removeprefix("feed://").removeprefix("feed:")):
        title, site_url = (
            provided.get("title") or provided.get("text", ""),
            web_url(provided.get("htmlurl")),
        )
        yield Feed(place_of(outline), url, title, site_url or "")
    else:
        yield Rejected(place_of(outline), "The feed's address is not a web address.")
