"""The two things asked of newspaper4k, with its own ways to the network shut."""

import warnings
from functools import cache
from types import ModuleType


def looks_like_article_url(url: str) -> bool:
    return _library().urls.valid_url(url)


def article_html(html: str) -> str:
    """The part of the page that newspaper4k takes for the article."""
    article = _library().Article("https://page.invalid/", fetch_images=False)
    article.html = html
    try:
        return article.parse().article_html
    except ImportError:
        return ""  # its Arabic, Chinese, Japanese and other tokenisers are optional extras


@cache
def _library() -> ModuleType:
    """Imported on first use, which takes about a second and which most pages never need."""
    from tldextract import tldextract

    # By default this downloads the public suffix list; the copy in the package is enough.
    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "nltk is not installed")
        import newspaper.urls
    return newspaper
