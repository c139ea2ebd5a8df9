"""Comments in any page's own HTML, read without selectors, and the signs of those it lacks."""

import re
from collections.abc import Iterator
from functools import cached_property

from lxml.html import HtmlElement

from scraping.comments.in_page import linked_pages, own_id, read_elements, stated_counts
from scraping.comments.platform import AsOf, Finding, Partial, Platform
from scraping.comments.roles import words_of
from scraping.comments.structure import COMMENT_WORD, comment_sections, find_comments
from scraping.errors import ScrapeError
from scraping.extraction.article import extract
from scraping.page import Page
from scraping.records import Comment
from scraping.urls import page_number

COMMENT_ID = re.compile(r"comment-(\d+)$")
_PAGER = re.compile(r"pag(?:er|ing|ination|e-numbers)|nav|next|prev|older|newer|more", re.I)
_COMMENT_PAGE = re.compile(r"comments?[_-]?page[=/-]\d|[?&]cpage=\d", re.IGNORECASE)
_TO_ONE_COMMENT = re.compile(r"replytocom|#.*\d")
_OPENING = 60  # characters
_LOAD_MORE = re.compile(r"(?:load|show)[_-]?more", re.IGNORECASE)
_CONTROL = re.compile("icon|button|btn|count|bubble|social|share|menu|link|meta", re.IGNORECASE)
_REMEDY = (
    "If they are in the page's source, set the outlet's CSS selectors. If a script loads them, "
    "import an export from the site's comment system."
)
MORE_COUNTED = f"The page counts more comments than could be read from it. {_REMEDY}"


class AnyPage(Platform):
    name = "page"
    label = "Comments in the page"

    @cached_property
    def shown(self) -> list[Comment]:
        return detected_comments(self.page)

    def is_present(self) -> bool:
        return bool(self.shown or stated_counts(self.page) or self._has_empty_section())

    def read(self) -> Iterator[Finding]:
        ids: set[str] = set()
        is_whole = True
        for page in linked_pages(self, comment_pages):
            comments = self.shown if page is self.page else detected_comments(page)
            ids.update(comment.id for comment in comments)
            is_whole &= page.is_whole
            yield from comments
            yield AsOf(page.made_at)
        # Only the page's own count shows that no comment was overlooked.
        stated = stated_counts(self.page)
        if (count := max(stated, default=0)) > len(ids):
            yield Partial(MORE_COUNTED)
        elif not ids and not stated:
            yield Partial(f"The page has a place for comments, but none could be read. {_REMEDY}")
        elif not stated and self._loads_more():
            yield Partial(f"The page has a button for more comments than it shows. {_REMEDY}")
        elif not is_whole or not stated or count != len(ids):
            yield Partial()

    def _has_empty_section(self) -> bool:
        """A place that a script or a frame fills. A form alone means that nobody has written."""
        sections = comment_sections(self.page.tree)
        blocks = [
            e
            for e in sections
            if (e.tag in ("div", "section", "aside", "iframe") or "-" in e.tag)
            and not _CONTROL.search(f"{e.get('class')} {e.get('id')}")
        ]
        return bool(blocks) and not any(e.find(".//textarea") is not None for e in sections)

    def _loads_more(self) -> bool:
        return any(
            _LOAD_MORE.search(classes := element.get("class", "")) and "hidden" not in classes
            for section in comment_sections(self.page.tree)
            for element in section.iter("a", "button", "div")
        )


def detected_comments(page: Page) -> list[Comment]:
    """Those that the page itself shows. Makes no request."""
    comments = read_elements(page, find_comments(page.tree), identify=_id_of)
    found = [comment for comment in comments if comment.text]
    return found[1:] if found and _is_opening_post(found[0], page) else found


def _is_opening_post(comment: Comment, page: Page) -> bool:
    """In a forum the article itself is the first post, and looks like the others."""
    start = _unspaced(comment.text)[:_OPENING]
    title = _unspaced(page.tree.findtext(".//title", ""))[:15]
    before, found, _ = _unspaced(page.tree.xpath("string(body)")).partition(start)
    if len(found) < _OPENING or title not in before[-5 * _OPENING :]:
        return False  # Only a post right under the headline is worth a second extraction.
    try:
        return start in _unspaced(extract(page).article.text)[: 5 * _OPENING]
    except ScrapeError:
        return False


def comment_number(element: HtmlElement) -> str:
    """N of the first `id="comment-N"` in it, by which the APIs of WordPress and Drupal go too."""
    matches = map(COMMENT_ID.search, element.xpath("descendant-or-self::*/@id"))
    return next((match[1] for match in matches if match), "")


def comment_pages(page: Page) -> Iterator[HtmlElement]:
    """The links to further pages of this article's comments."""
    in_sections = {link for e in comment_sections(page.tree) for link in e.iter("a")}
    for link in page.tree.iter("a"):
        href = link.get("href", "")
        if link in in_sections:
            holders = (link, *list(link.iterancestors())[:3])
            names = " ".join(f"{e.get('class')} {e.get('rel')}" for e in holders)
            is_worded = "#" in href and COMMENT_WORD.search(words_of(link))
            is_pager = bool(_PAGER.search(names) or words_of(link).isdecimal() or is_worded)
        else:
            is_pager = bool(_COMMENT_PAGE.search(href))
        url = is_pager and not _TO_ONE_COMMENT.search(href) and page.resolve(href)
        if url and page_number(url, page.url) is not None:
            yield link


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _id_of(element: HtmlElement) -> str:
    return comment_number(element) or own_id(element)
