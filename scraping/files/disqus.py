"""Disqus's XML export. It has comments and their pages' addresses, but not the articles."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scraping.dates import parse_time
from scraping.files.entries import Entry, Found, LeftOut, Rejected
from scraping.files.xml_stream import Element, elements, name_of, place_of, text_in
from scraping.markup import html_to_line, html_to_text
from scraping.records import Article, Comment, Thread
from scraping.urls import web_url

_ID = "{http://disqus.com/disqus-internals}id"


def read_disqus(path: Path) -> Iterator[Entry]:
    """Threads come before all posts. Most have none, and give no entry."""
    pages: dict[str, Article] = {}
    for element in elements(path, depth=1):
        if name_of(element) == "thread":
            url = web_url(text_in(element, "link")) or ""
            title = html_to_line(text_in(element, "title"))
            pages[element.get(_ID, "")] = Article(url=url, title=title)
        elif name_of(element) == "post":
            yield from _post(element, pages.get(_reference(element, "thread") or ""))


def _post(post: Element, page: Article | None) -> Iterator[Entry]:
    post_id, place = post.get(_ID, ""), place_of(post)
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
            parent=_reference(post, "parent"),
            author=post.findtext("{*}author/{*}name", ""),
            published=parse_time(text_in(post, "createdAt")),
            url=f"{page.url.partition('#')[0]}#comment-{post_id}",
        )
        thread = Thread((comment,))
    else:
        yield LeftOut("comments without words")
        return
    yield Found(place, replace(page, threads=(thread,)), only_comments=True)


def _reference(post: Element, name: str) -> str | None:
    target = post.find(f"{{*}}{name}")
    return None if target is None else target.get(_ID)
