"""Boilerplate removal, before any extractor looks at the page.

The rules name kinds of thing (captions, comment sections, teasers), never a site. A smaller tree
is also most of why extraction is quick.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from enum import Enum, auto
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from scraping.page import select

PROSE = 60  # the characters from which a paragraph counts as prose
SHORT = 400  # the characters below which a text is a line or two
SENTENCE_END = re.compile(r"[.!?…。！？।؟][\"'”’»)\]]*$")
# The substring test only spares most elements the slower tests for whole class names.
DECLARED_BODY = (
    "[itemprop=articleBody], "
    "[class*='-content']:is(.entry-content, .wp-block-post-content, .e-content)"
)

_WORDLESS = (
    "style", "svg", "noscript", "template", "iframe", "select", "textarea", "button", "img",
)  # fmt: skip
_CONTAINERS = (
    "div", "section", "article", "aside", "header", "footer", "form", "details", "ol", "ul", "li",
    "p", "span", "em", "h2", "h3", "h4",
)  # fmt: skip
_MENUS = etree.XPath("body//ul[li[5]][not(.//text()[normalize-space()][not(ancestor::a)])]")
_PAGE_FOOTERS = etree.XPath("body//footer[not(ancestor::article or ancestor::blockquote)]")
_EMPTY_BLOCKS = etree.XPath("body//div[*][not(.//text()[normalize-space()])]")
_WORD_BOUNDARY = re.compile(r"[^a-zA-Z|]+|(?<=[a-z])(?=[A-Z])")
_COMMENTS = re.compile(
    r"(^|\|)((comments?|commentlist|kommentare?|commentaires|comentarios|disqus|respond)\b"
    r"|(article|post|reader|user|entry|story|wp block( post| latest)?) comments\b)"
)
_ASIDES = re.compile(r"\b(sidebar|related|recommended|most (read|popular)|trending|read more)\b")
_BOILERPLATE = re.compile(
    r"\b(captions?|credits?|newsletters?|signup|sign up|promo|cta|advertisement|sponsored"
    r"|tooltip|popover|popup|hovercard|sr only|screen reader text"
    r"|visually ?hidden|consent|gdpr|cookies? (banner|notice|bar|law)|breadcrumbs?|dateline|byline"
    r"|disclaimer|disclosure|author (bio|box|info)|standfirst|subhead(line)?|dek)\b"
)
# WordPress and Drupal put a post's tags and settings among its classes.
_DESCRIBES_CONTENT = re.compile(
    r"(?<!\S)((tag|category|has|with|no|is|type|format|node)[-_]\S+"
    r"|comments?[-_](open|closed|enabled|disabled)\b)"
)
_LABEL = re.compile(r"\W*(\w+\W+){0,3}\w+\s*[:|»>–—-]\W*|\W*|\W*\[\w+\]\W*")


class _Kind(Enum):
    COMMENTS = auto()
    ASIDE = auto()
    BOILERPLATE = auto()


def pruned_copy(tree: HtmlElement) -> HtmlElement:
    """A copy without code, comments or side columns; the headline, byline and date are still in."""
    tree = deepcopy(tree)
    etree.strip_elements(tree, *_WORDLESS, with_tail=False)
    _drop(tree, (s for s in tree.iter("script") if "ld+json" not in s.get("type", "").lower()))
    drop_page_chrome(tree)
    return tree


def drop_page_chrome(tree: HtmlElement) -> None:
    """Removes menus, comment sections, side columns and the page's footer."""
    _drop(tree, _MENUS(tree))
    named = _by_class_name(tree)
    # British papers call an opinion piece a comment, and code listings have comments too.
    story = with_ancestors(tree, "h1, main, [itemprop=articleBody]")
    _drop(tree, (e for e in named[_Kind.COMMENTS] if e not in story and e.tag not in ("span", "p")))
    _drop_minor(tree, [*tree.iter("aside", "nav"), *named[_Kind.ASIDE], *_PAGE_FOOTERS(tree)])


def strip_boilerplate(tree: HtmlElement) -> None:
    """Reduce the result of `pruned_copy` to what could be the story's own words."""
    etree.strip_elements(tree, "script", "head", "figcaption", with_tail=False)
    _drop(tree, _EMPTY_BLOCKS(tree))
    _drop_minor(tree, _by_class_name(tree)[_Kind.BOILERPLATE])
    _drop(tree, filter(_is_teaser_link, tree.iter("p", "li", "h2", "h3", "h4")))
    for quote in tree.iter("blockquote"):
        _unwrap_embed(quote)


def text_length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def prose_length(element: HtmlElement) -> int:
    """The amount of text in real paragraphs, which menus and teasers have little of."""
    return sum(length for p in element.iter("p") if (length := text_length(p)) > PROSE)


def with_ancestors(tree: HtmlElement, css: str) -> set[HtmlElement]:
    """The elements that match, and all that enclose one."""
    return {holder for found in select(tree, css) for holder in (found, *found.iterancestors())}


def _by_class_name(tree: HtmlElement) -> defaultdict[_Kind, list[HtmlElement]]:
    found = defaultdict(list)
    for element in tree.iter(*_CONTAINERS):
        if kind := _kind_of(element.get("class")) or _kind_of(element.get("id")):
            found[kind].append(element)
    return found


@lru_cache(maxsize=8192)
def name_words(attribute: str) -> str:
    """An id or a list of classes as words: "postComments wide" is "post comments|wide"."""
    names = _DESCRIBES_CONTENT.sub("", attribute[:300]).split()
    return _WORD_BOUNDARY.sub(" ", "|".join(names)).lower()


@lru_cache(maxsize=8192)
def _kind_of(attribute: str | None) -> _Kind | None:
    if not attribute:
        return None
    words = name_words(attribute)
    if _COMMENTS.search(words):
        return _Kind.COMMENTS
    if _ASIDES.search(words):
        return _Kind.ASIDE
    return _Kind.BOILERPLATE if _BOILERPLATE.search(words) else None


def _is_teaser_link(block: HtmlElement) -> bool:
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
    """Names mislead ("content-with-sidebar"), so what holds the story or much of the text stays."""
    # Some pages set their text in bare blocks, without paragraphs.
    measure = prose_length if prose_length(tree) > SHORT else text_length
    much = max(SHORT, 0.4 * sum(map(measure, tree.iter("body"))))
    story = with_ancestors(tree, f"h1, main, {DECLARED_BODY}")
    _drop(tree, (e for e in elements if e not in story and measure(e) <= much))


def _drop(tree: HtmlElement, elements: Iterable[HtmlElement]) -> None:
    for element in list(elements):
        element.tag = "dropped"
    etree.strip_elements(tree, "dropped", with_tail=False)
