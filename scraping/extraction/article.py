"""Reads a page as an article: by trafilatura, or by newspaper4k when that finds too little."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile

from lxml import etree
from lxml.html import HtmlElement, tostring

from scraping.errors import ScrapeError
from scraping.extraction.boilerplate import (
    DECLARED_BODY,
    PROSE,
    SENTENCE_END,
    SHORT,
    prose_length,
    pruned_copy,
    strip_boilerplate,
    text_length,
    with_ancestors,
)
from scraping.extraction.metadata import (
    NO_METADATA,
    Metadata,
    article_nodes,
    canonical_url,
    read_metadata,
)
from scraping.extraction.walls import Wall, find_wall
from scraping.libraries import parse_with_newspaper, trafilatura
from scraping.markup import element_to_text, html_to_text, letters_of
from scraping.page import Page, select
from scraping.records import Article

# Extraction cannot be interrupted, so its input is bounded.
MAX_ELEMENTS = 20_000
MAX_DEPTH = 300
_HTML_TAGS = {
    "head": "h2", "list": "ul", "item": "li", "quote": "blockquote", "row": "tr", "cell": "td",
    "lb": "br",
}  # fmt: skip
_APPEAL = re.compile(
    r"(^|[.!?] )(please |you can )?(follow (@?\w+ ){1,2}on|(sign up|subscribe) (to|for|here|now)"
    r"|share this (story|article|post))\b"
    r"|\b(click here|(to|in) your inbox|all rights reserved|(can|may) be reached at)\b|^©",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Extraction:
    article: Article
    """Behind a paywall its text is the teaser; behind any other wall it is empty."""
    wall: Wall | None = None


def extract(page: Page, listed: Metadata = NO_METADATA) -> Extraction:
    """`listed` is what a feed or an API said of the article."""
    if page.tree.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise ScrapeError(f"The page nests its elements more than {MAX_DEPTH} deep.")
    tree = pruned_copy(page.tree)
    if tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise ScrapeError(f"The page has more than {MAX_ELEMENTS:,} elements besides its comments.")
    title, byline, published = read_metadata(page, tree, listed)
    text = _main_text(tree, title)
    wall = find_wall(page, title, text)
    if wall in (Wall.SHELL, Wall.EMPTY) and (declared := _declared_text(page)):
        text, wall = declared, find_wall(page, title, declared)
    article = Article(
        url=canonical_url(page),
        title=title,
        text=text if wall in (None, Wall.PAYWALL) else "",
        byline=byline,
        published=published,
    )
    return Extraction(article, wall)


def _declared_text(page: Page) -> str:
    """Pages that scripts fill often still give search engines the story."""
    bodies = (node.get("articleBody") for node in article_nodes(page))
    body = next((body for body in bodies if isinstance(body, str)), "")
    return html_to_text(body, mark_quotes=False, keep_newlines=True)


def _main_text(tree: HtmlElement, title: str) -> str:
    """The text in `tree`, which comes from `pruned_copy` and is used up."""
    strip_boilerplate(tree)
    _join_split_body(tree)
    prose = prose_length(tree)
    text = _brief(tree) if prose < 3 * SHORT else None
    if text is None:
        text = _by_libraries(tree, prose)
    return "\n\n".join(_trimmed(text.split("\n\n"), title))


def _brief(tree: HtmlElement) -> str | None:
    """A post of a line or two, or else None. The libraries need bulk, and would take the menus."""
    for css in (DECLARED_BODY, "article", "main", "body"):
        if len(found := select(tree, css)) != 1:
            continue
        if text_length(found[0]) > SHORT or prose_length(tree) > prose_length(found[0]) + SHORT:
            return None
        if css == DECLARED_BODY:
            return element_to_text(found[0], mark_quotes=False)
        etree.strip_elements(found[0], "header", "footer", "h1", with_tail=False)
        paragraphs = element_to_text(found[0], mark_quotes=False).split("\n\n")
        return "\n\n".join(
            dropwhile(lambda p: len(p) < PROSE and not SENTENCE_END.search(p), paragraphs)
        )
    return None


def _by_libraries(tree: HtmlElement, prose: int) -> str:
    text = _by_trafilatura(tree)
    # When its rules find nothing, trafilatura returns every word on the page as one paragraph.
    dumped = "\n" not in text and len(text) > 2 * prose + SHORT
    if dumped or (prose > SHORT and len(text) < 0.2 * prose):
        found = parse_with_newspaper(tostring(tree, encoding="unicode"))
        second = html_to_text(found.article_html if found else "", mark_quotes=False)
        text = second if len(second) > (0 if dumped else 2 * len(text)) else text
    return text


def _join_split_body(tree: HtmlElement) -> None:
    """Advertisements cut a story into like-named containers, and extractors stop at the first."""
    prose: Counter[HtmlElement] = Counter()
    for paragraph in tree.iter("p"):
        if (length := text_length(paragraph)) > PROSE:
            prose[paragraph.getparent()] += length
    if not prose:
        return
    largest = max(prose, key=prose.__getitem__)
    if not largest.get("class") or largest.tag not in ("div", "section"):
        return
    stories = with_ancestors(tree, "h1") | set(tree.iter("article"))

    def story_of(part: HtmlElement) -> HtmlElement | None:
        """Equal for the pieces of one story, but not for the next story on an endless page."""
        return next((holder for holder in part.iterancestors() if holder in stories), None)

    alike = (part for part in prose if part.get("class") == largest.get("class"))
    first, *others = (part for part in alike if story_of(part) is story_of(largest))
    for part in others:
        if first not in part.iterancestors() and part not in first.iterancestors():
            part.tail = None
            part.attrib.clear()
            first.append(part)


def _by_trafilatura(tree: HtmlElement) -> str:
    document = trafilatura.bare_extraction(tree, fast=True, include_comments=False)
    if not isinstance(document, trafilatura.settings.Document):
        return ""
    for element in document.body.iter():
        is_listing = element.tag == "code" and element.getparent() is document.body
        element.tag = "pre" if is_listing else _HTML_TAGS.get(element.tag, element.tag)
    return element_to_text(document.body, mark_quotes=False)


def _trimmed(paragraphs: list[str], title: str) -> list[str]:
    """Without the headline and what stands above it, or the appeals that close a page."""
    headline = letters_of(title)
    for index, paragraph in enumerate(paragraphs[:4]):
        above = paragraphs[:index]
        if letters_of(paragraph) == headline and not any(map(SENTENCE_END.search, above)):
            paragraphs = paragraphs[index + 1 :]
            break
    while len(paragraphs) > 1 and _is_closing_line(paragraphs[-1]):
        paragraphs.pop()
    return paragraphs


def _is_closing_line(paragraph: str) -> bool:
    return paragraph.endswith(":") or (len(paragraph) < 300 and bool(_APPEAL.search(paragraph)))
