"""Comments in a page's own HTML, found by CSS selectors."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from datetime import date, datetime

from lxml.html import HtmlElement

from scraping.comments.platform import Finding, Partial, Platform, Selectors, page_numbers
from scraping.dates import parse_time
from scraping.markup import element_to_text
from scraping.page import Page, select
from scraping.records import Comment
from scraping.urls import same_site

_NUMBER = re.compile(r"-?\d{1,9}")


class OutletSelectors(Platform):
    name = "selectors"
    label = "CSS selectors"

    def is_present(self) -> bool:
        return self.options.selectors is not None

    def read(self) -> Iterator[Finding]:
        assert self.options.selectors is not None
        selectors = self.options.selectors
        matched = False
        for page in linked_pages(self, selectors.next_page):
            comments = list(comments_in(page, selectors))
            yield from comments
            has_text = any(comment.text for comment in comments)
            matched |= has_text
            # After a redesign the selectors match nothing, which must not empty the thread.
            if not has_text or not page.is_whole:
                yield Partial()
        if not matched:
            yield Partial("The outlet's CSS selectors match no comment on the page.")


def linked_pages(platform: Platform, css: str) -> Iterator[Page]:
    """The article's page, then each page of comments that a link matching `css` leads to."""
    page = platform.page
    seen, waiting = {page.url}, []
    for _ in page_numbers():
        yield page
        for link in select(page.tree, css) if css else ():
            url = (page.resolve(link.get("href")) or "").partition("#")[0]
            if url not in seen and same_site(url, page.url):
                seen.add(url)
                waiting.append(url)
        if not waiting:
            return
        page = Page.from_reply(platform.fetcher.get(waiting.pop(0)))


def own_id(element: HtmlElement) -> str:
    names = ("data-comment-id", "data-id", "id", "itemid")
    return next(filter(None, map(element.get, names)), "")


def comments_in(
    page: Page,
    selectors: Selectors,
    identify: Callable[[HtmlElement], str] = own_id,
    clutter: str = "",
) -> Iterator[Comment]:
    """A comment nested in another is a reply to it. What matches `clutter` is never text."""
    elements = select(deepcopy(page.tree), selectors.comment)
    matched = set(elements)
    parents = {e: next((a for a in e.iterancestors() if a in matched), None) for e in elements}
    for element, parent in parents.items():
        if parent is not None:
            element.drop_tree()
    ids: dict[HtmlElement | None, str] = {}
    invented = InventedIds()
    for element in elements:
        source_id = identify(element)
        published = parse_time(_take(element, selectors.time, "datetime", "content", "title"))
        votes = _NUMBER.search(_take(element, selectors.votes, "content").replace(",", ""))
        author = _take(element, selectors.author, "content")
        text = _text(element, selectors.text, clutter)
        ids[element] = source_id or invented.of(text, published)
        yield Comment(
            id=ids[element],
            text=text,
            parent=ids.get(parents[element]),
            author=author,
            published=published,
            url=f"{page.url}#{element.get('id')}" if element.get("id") else "",
            votes=int(votes[0]) if votes else None,
        )


class InventedIds:
    """Ids for comments that have none. They hold nothing of the author's name."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def of(self, text: str, published: datetime | date | None) -> str:
        digest = hashlib.sha256(f"{published}\n{text}".encode()).hexdigest()[:16]
        self._seen[digest] += 1
        return f"{digest}-{self._seen[digest]}"


def _take(comment: HtmlElement, css: str, *attributes: str) -> str:
    """The value of the first match, which is then cut out so that it is not read as text."""
    found = next((e for e in select(comment, css) if e is not comment), None) if css else None
    if found is None:
        return ""
    found.drop_tree()
    value = next(filter(None, map(found.get, attributes)), found.text_content())
    return " ".join(value.split())


def _text(comment: HtmlElement, css: str, clutter: str) -> str:
    for element in select(comment, clutter) if clutter else ():
        if element is not comment:
            element.drop_tree()
    found = select(comment, css) if css else [comment]
    # Where matches nest, as a body around its content, the inner ones are the text.
    outer = {ancestor for element in found for ancestor in element.iterancestors()}
    texts = (e.get("content") or element_to_text(e) for e in found if e not in outer)
    return "\n\n".join(filter(None, texts))
