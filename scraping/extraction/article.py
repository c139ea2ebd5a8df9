"""Reads a page as an article."""

from dataclasses import dataclass

from scraping.errors import ScrapeError
from scraping.extraction.furniture import without_surroundings
from scraping.extraction.metadata import article_nodes, canonical_url, read_metadata
from scraping.extraction.text import story_text
from scraping.extraction.walls import Wall, find_wall
from scraping.markup import html_to_text
from scraping.page import Page, types_of
from scraping.records import Article
from scraping.urls import is_front_page

# Extraction cannot be interrupted, so its input is bounded.
MAX_ELEMENTS = 20_000
MAX_DEPTH = 300
_INDEX_CLASSES = {"home", "blog", "archive", "category", "tag", "search", "error404"}
_INDEX_TYPES = {"CollectionPage", "ProfilePage", "SearchResultsPage", "AboutPage", "ContactPage"}
_HEADLINE_LINKS = (
    "count((//h1|//h2|//h3|//h4)[.//a[@href] or parent::a][not(ancestor::aside or ancestor::nav)])"
)


@dataclass(frozen=True)
class Extraction:
    article: Article
    """Behind a paywall its text is the teaser; behind any other wall it is empty."""
    wall: Wall | None = None


def extract(page: Page) -> Extraction:
    if page.tree.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise ScrapeError(f"The page nests its elements more than {MAX_DEPTH} deep.")
    tree = without_surroundings(page.tree)
    if tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise ScrapeError(f"The page has more than {MAX_ELEMENTS:,} elements besides its comments.")
    title, byline, published = read_metadata(page, tree)
    text = story_text(tree, title)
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


def declares_article(page: Page) -> bool:
    """Whether the page's markup says that it is one article."""
    if _declares_index(page):
        return False
    headlines = {str(node.get("headline")) for node in article_nodes(page)}
    stamped = page.meta("article:published_time") or page.meta("datepublished")
    return len(headlines) in (1, 2) or bool(stamped) or "single" in page.body_classes


def is_article(page: Page, article: Article) -> bool:
    """Whether a page of unknown kind is an article, and not a section, a tag or an imprint."""
    if _declares_index(page) or declares_article(page):
        return declares_article(page)
    if "page" in page.body_classes and any(c.startswith("page-id-") for c in page.body_classes):
        return False  # WordPress's static pages
    if page.meta("og:type") == "article" and article.published:
        return True
    headlines = page.tree.xpath(_HEADLINE_LINKS)
    is_signed = article.published or article.byline
    if article.text and is_signed and headlines < 3 and page.tree.xpath("count(//article) < 2"):
        return True
    # An index is mostly headlines, with a line or two under each.
    longest = max(map(len, article.text.split("\n\n")))
    return len(article.text) > 300 + 150 * min(headlines, 10) and (longest > 300 or headlines < 3)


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


def _declared_text(page: Page) -> str:
    """Pages that scripts fill often still give search engines the story."""
    bodies = (node.get("articleBody") for node in article_nodes(page))
    body = next((body for body in bodies if isinstance(body, str)), "")
    return html_to_text(body, mark_quotes=False, keep_newlines=True)
