"""trafilatura and newspaper4k as parsers only: quiet, and with their ways to the network shut."""

import logging
import warnings
from functools import cache
from types import ModuleType
from typing import Any

with warnings.catch_warnings():
    # Its downloader, which is never used, complains of a missing proxy library.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

__all__ = ["looks_like_article_url", "parse_with_newspaper", "trafilatura"]

# It warns of each page without text, which the scrape's report already names.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def looks_like_article_url(url: str) -> bool:
    return _newspaper().urls.valid_url(url)


def parse_with_newspaper(html: str) -> Any | None:
    """newspaper4k's article; None for a language that needs an extra tokeniser or NLTK's data."""
    article = _newspaper().Article("https://page.invalid/", fetch_images=False)
    article.html = html
    try:
        return article.parse()
    except (ImportError, LookupError):
        return None


@cache
def _newspaper() -> ModuleType:
    """Imported on first use, which takes about a second and which most pages never need."""
    from tldextract import tldextract

    # By default this downloads the public suffix list; the copy in the package is enough.
    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    warnings.filterwarnings("ignore", "nltk is not installed|tzname .* not understood")
    import newspaper.urls

    return newspaper
