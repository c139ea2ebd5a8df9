import pytest

from scraping.comments.platform import Options
from scraping.comments.reading import read_comments
from scraping.page import Page
from tests.sample_pages import article_page


@pytest.fixture
def read(site, fetcher):
    """Reads the comments of an article on the test's site, given extra markup and options."""

    def read(markup="", *, head="", path="/ferry", **options):
        page = Page(article_page(head=head, after=markup), site.url + path)
        return read_comments(page, fetcher, Options(**options))

    return read
