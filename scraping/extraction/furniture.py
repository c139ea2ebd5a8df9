"""Clearing a page of what surrounds the story, before any extractor looks at it.

The rules name kinds of thing (captions, comment sections, teasers), never a site. A smaller tree
is also most of why extraction is quick.
"""

import re
from collections.abc import Iterable
from copy import deepcopy
from enum import Enum, auto
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

PROSE = 60  # the characters from which a paragraph counts as prose

_WORDLESS = (
    "style", "svg", "noscript", "template", "iframe", "select", "textarea", "button", "img",
)  # fmt: skip
_WORD_BOUNDARY = re.compile(r"[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])")
_COMMENTS = re.compile(
    r"(^|\|)((comments?|commentlist|kommentare?|commentaires|comentarios|disqus|respond)\b"
    r"|(article|post|reader|user|entry|story|wp block( post| latest)?) comments\b)"
)
_ASIDES = re.compile(r"\b(sidebar|related|recommended|most (read|popular)|trending|read more)\b")
_FURNITURE = re.compile(
    r"\b(captions?|credits?|newsletters?|signup|sign up|promo|cta|advertisement|sponsored"
    r"|tooltip|popover|popup|hovercard|rollover \w+ block|sr only|screen reader text"
    r"|visually ?hidden|consent|gdpr|cookies? (banner|notice|bar|law)|breadcrumbs?|dateline"
    r"|disclaimer|disclosure|author (bio|box|info)|standfirst|subhead(line)?|dek)\b"
)
# WordPress and Drupal put a post's tags and settings among its classes.
_DESCRIBES_CONTENT = re.compile(r"(?<!\S)(tag|category|has|with|no|is|type|format|node)[-_]\S+")
_HOLDS_STORY = etree.XPath("boolean(descendant-or-self::*[self::main or @itemprop='articleBody'])")
_LABEL = re.compile(r"\W*(\w+\W+){0,3}\w+\s*[:|»>–—-]\W*|\W*|\W*\[\w+\]\W*")


class _Kind(Enum):
    COMMENTS = auto()
    ASIDE = auto()
    FURNITURE = auto()


def without_surroundings(tree: HtmlElement) -> HtmlElement:
    """A copy without code, comments or side columns; the headline, byline and date are still in."""
    tree = deepcopy(tree)
    etree.strip_elements(tree, *_WORDLESS, with_tail=False)
    _drop(s for s in tree.iter("script") if "ld+json" not in s.get("type", "").lower())
    _drop(filter(_is_comment_section, _named(tree, _Kind.COMMENTS)))
    asides = [*tree.iter("aside", "nav"), *_named(tree, _Kind.ASIDE)]
    _drop_minor(tree, (aside for aside in asides if aside.find(".//h1") is None))
    return tree


def strip_furniture(tree: HtmlElement) -> None:
    """Reduce the result of `without_surroundings` to what could be the story's own words."""
    etree.strip_elements(tree, "script", "head", "figcaption", with_tail=False)
    _drop_minor(tree, _named(tree, _Kind.FURNITURE))
    _drop(filter(_is_pointer, tree.iter("p", "li", "h2", "h3", "h4")))
    for quote in tree.iter("blockquote"):
        _unwrap_embed(quote)


def text_length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def prose_length(element: HtmlElement) -> int:
    """The amount of text in real paragraphs, which menus and teasers have little of."""
    return sum(length for p in element.iter("p") if (length := text_length(p)) > PROSE)


def _named(tree: HtmlElement, kind: _Kind) -> list[HtmlElement]:
    names = tree.xpath("body//@class") + tree.xpath("body//@id")
    found = (name.getparent() for name in names if _kind_of(str(name)) is kind)
    return [element for element in found if element.tag != "body"]


@lru_cache(maxsize=8192)
def _kind_of(attribute: str) -> _Kind | None:
    """What an id or a list of classes says, read as words: "postComments" is "post comments"."""
    names = _DESCRIBES_CONTENT.sub("", attribute[:300]).split()
    words = "|".join(_WORD_BOUNDARY.sub(" ", name) for name in names).lower()
    if _COMMENTS.search(words):
        return _Kind.COMMENTS
    if _ASIDES.search(words):
        return _Kind.ASIDE
    return _Kind.FURNITURE if _FURNITURE.search(words) else None


def _is_comment_section(element: HtmlElement) -> bool:
    # British papers call an opinion piece a comment, and code listings have comments too.
    holds_headline = element.find(".//h1") is not None
    return element.tag not in ("span", "p") and not holds_headline and not _HOLDS_STORY(element)


def _is_pointer(block: HtmlElement) -> bool:
    """Whether a block is only a headline that links elsewhere, as in "Related: ..."."""
    links = [link for link in block.iter("a") if not link.get("href", "#").startswith("#")]
    if not links:
        return False
    headline = links[0].text_content()
    if len(headline.split()) < 4 or next(block.iterancestors("blockquote"), None) is not None:
        return False
    return _LABEL.fullmatch(block.text_content().replace(headline, "", 1)[:80]) is not None


def _unwrap_embed(quote: HtmlElement) -> None:
    """A quoted social post is part of the story, but its wrappers' names say "widget"."""
    if re.search("tweet|instagram|bluesky", quote.get("class", "")):
        length = text_length(quote)
        for element in (quote, *quote.iterancestors("div", "figure")):
            if text_length(element) > length:
                break
            element.attrib.clear()
            element.tag = "div" if element.tag == "figure" else element.tag


def _drop_minor(tree: HtmlElement, elements: Iterable[HtmlElement]) -> None:
    """Names mislead ("content-with-sidebar"), so what holds much of the page's prose stays."""
    enough = 0.4 * prose_length(tree)
    _drop(e for e in elements if not _HOLDS_STORY(e) and prose_length(e) <= enough)


def _drop(elements: Iterable[HtmlElement]) -> None:
    for element in list(elements):
        if element.getparent() is not None:
            element.drop_tree()
