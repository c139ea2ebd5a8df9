"""Classifies a page: an article, or else a section, a tag page or an imprint."""

from collections import defaultdict

from lxml.html import HtmlElement

from scraping.extraction.boilerplate import SENTENCE_END, SHORT, pruned_copy
from scraping.extraction.metadata import article_nodes, canonical_url
from scraping.markup import element_to_text
from scraping.page import Page, types_of
from scraping.records import Article
from scraping.urls import is_front_page, may_be_article, same_site, url_key

_INDEX_CLASSES = {"home", "blog", "archive", "category", "tag", "search", "error404"}
_INDEX_TYPES = {"CollectionPage", "ProfilePage", "SearchResultsPage", "AboutPage", "ContactPage"}
# In characters.
_LONGEST_HEADLINE = 150
_LONGEST_INTRODUCTION = 1500  # what a section may say about itself


def declares_article(page: Page) -> bool:
    """Whether the page's markup says that it is one article."""
    if _declares_index(page):
        return False
    headlines = {str(node.get("headline")) for node in article_nodes(page)}
    stamped = page.meta("article:published_time") or page.meta("datepublished")
    return len(headlines) in (1, 2) or bool(stamped) or "single" in page.body_classes


def is_article(page: Page, article: Article) -> bool:
    """Whether a page of unknown kind is an article."""
    if declares_article(page):
        return True
    is_static = "page" in page.body_classes and any(
        name.startswith("page-id-") for name in page.body_classes
    )  # in WordPress
    if is_static or _declares_index(page):
        return False
    if page.meta("og:type") == "article" and article.published:
        return True
    return may_be_article(page.url) and _has_more_text_than_teasers(page, article)


def _declares_index(page: Page) -> bool:
    if page.url and is_front_page(page.url):
        return True
    if "single" in page.body_classes:
        return False
    is_wordpress = bool(page.links("https://api.w.org/"))
    types = {name for node in page.json_ld for name in types_of(node)}
    return bool(
        (is_wordpress and page.body_classes & _INDEX_CLASSES)
        or (types & _INDEX_TYPES and len(article_nodes(page)) != 1)
    )


def _has_more_text_than_teasers(page: Page, article: Article) -> bool:
    """Length alone is no guide: a brief is short, and a blog's home page shows whole posts."""
    tree = pruned_copy(page.tree)
    links = _story_links(page, tree)
    teasers = _teasers(tree, links)
    own = [
        paragraph
        for paragraph in article.text.split("\n\n")
        if paragraph not in teasers
        and (SENTENCE_END.search(paragraph) or len(paragraph) > _LONGEST_HEADLINE)
    ]
    said = sum(map(len, own))
    pointed_to = sum(len(element_to_text(link)) for link in links) + sum(map(len, teasers))
    is_story = len(own) > 1 or said > SHORT or bool(article.published or article.byline)
    return is_story and said > min(pointed_to, _LONGEST_INTRODUCTION)


def _story_links(page: Page, tree: HtmlElement) -> set[HtmlElement]:
    """The links to the site's other articles, as against this page or a section above it."""
    own = [f"{url_key(url)}/" for url in (page.url, canonical_url(page))]
    return {
        link
        for link in tree.iter("a")
        if (url := page.resolve(link.get("href")))
        and same_site(url, page.url)
        and may_be_article(url)
        and not any(key.startswith(f"{url_key(url)}/") for key in own)
    }


def _teasers(tree: HtmlElement, links: set[HtmlElement]) -> set[str]:
    """The paragraphs that stand under the headlines of other articles."""
    headings = {element_to_text(h, mark_quotes=False): h for h in tree.iter("h1", "h2", "h3", "h4")}
    under: defaultdict[HtmlElement, list[str]] = defaultdict(list)
    headline = None
    for paragraph in element_to_text(tree, mark_quotes=False).split("\n\n"):
        heading = headings.get(paragraph)
        if heading is not None and (headline is None or heading.tag <= headline.tag):
            is_linked = not links.isdisjoint([*heading.iter("a"), *heading.iterancestors("a")])
            headline = heading if is_linked else None
        elif headline is not None:
            under[headline].append(paragraph)
    # A single one is more likely a linked byline or kicker above the page's own text.
    return {text for texts in under.values() for text in texts} if len(under) > 1 else set()
