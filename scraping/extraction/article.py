"""Reads a page as an article."""

from dataclasses import dataclass

from scraping.errors import ScrapeError
from scraping.extraction.boilerplate import pruned_copy
from scraping.extraction.metadata import (
    NO_METADATA,
    Metadata,
    article_nodes,
    canonical_url,
    read_metadata,
)
from scraping.extraction.text import main_text
from scraping.extraction.walls import Wall, find_wall
from scraping.markup import html_to_text
from scraping.page import Page
from scraping.records import Article

# Extraction cannot be interrupted, so its input is bounded.
MAX_ELEMENTS = 20_000
MAX_DEPTH = 300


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
    text = main_text(tree, title)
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
