"""The story's paragraphs: trafilatura first, newspaper4k when that finds too little."""

import re
from collections import Counter

from lxml.html import HtmlElement, tostring

from scraping.extraction.furniture import PROSE, prose_length, strip_furniture, text_length
from scraping.libraries import parse_with_newspaper, trafilatura
from scraping.markup import element_to_text, html_to_text
from scraping.page import select

_DECLARED_BODY = "[itemprop=articleBody], .entry-content, .wp-block-post-content, .e-content"
_SHORT = 400  # characters
_HTML_TAGS = {
    "head": "h2", "list": "ul", "item": "li", "quote": "blockquote", "row": "tr", "cell": "td",
    "lb": "br",
}  # fmt: skip
_SENTENCE_END = re.compile(r"[.!?…。！？।؟][\"'”’»)\]]*$")
_APPEAL = re.compile(
    r"\b(follow (us|him|her|them|@?\w+( \w+)?) on|(sign up|subscribe) (to|for|here|now|today)"
    r"|click here|(to|in) your inbox|all rights reserved|(can|may) be reached at"
    r"|share this (story|article|post))\b|^(©|copyright\b)",
    re.IGNORECASE,
)


def story_text(tree: HtmlElement, title: str) -> str:
    """The text in `tree`, which comes from `without_surroundings` and is used up."""
    strip_furniture(tree)
    _join_split_body(tree)
    prose = prose_length(tree)
    if len(declared := select(tree, _DECLARED_BODY)) == 1 and prose < 3 * _SHORT:
        # Statistical extractors need bulk: around a post of a line or two they take the menus.
        text = element_to_text(declared[0], mark_quotes=False)
        if len(text) < _SHORT and (text or not prose):
            return text
    text = _by_trafilatura(tree)
    # When its rules find nothing, trafilatura returns every word on the page as one paragraph.
    dumped = "\n" not in text and len(text) > 2 * prose + _SHORT
    if dumped or (prose > _SHORT and len(text) < 0.2 * prose):
        found = parse_with_newspaper(tostring(tree, encoding="unicode"))
        second = html_to_text(found.article_html if found else "", mark_quotes=False)
        text = second if len(second) > (0 if dumped else 2 * len(text)) else text
    return "\n\n".join(_trimmed(text.split("\n\n"), title))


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
    story = _story_of(largest)
    alike = (part for part in prose if part.get("class") == largest.get("class"))
    first, *others = (part for part in alike if _story_of(part) == story)
    for part in others:
        if first not in part.iterancestors() and part not in first.iterancestors():
            part.tail = None
            part.attrib.clear()
            first.append(part)


def _story_of(part: HtmlElement) -> HtmlElement | None:
    """Equal for the pieces of one story, but not for the next story on an endless page."""
    enclosing = (
        e for e in part.iterancestors() if e.tag == "article" or e.find(".//h1") is not None
    )
    return next(enclosing, None)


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
    headline = _letters(title)
    for index, paragraph in enumerate(paragraphs[:4]):
        above = paragraphs[:index]
        if _letters(paragraph) == headline and not any(map(_SENTENCE_END.search, above)):
            paragraphs = paragraphs[index + 1 :]
            break
    while len(paragraphs) > 1 and _is_closing_line(paragraphs[-1]):
        paragraphs.pop()
    return paragraphs


def _is_closing_line(paragraph: str) -> bool:
    return paragraph.endswith(":") or (len(paragraph) < 300 and bool(_APPEAL.search(paragraph)))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()
