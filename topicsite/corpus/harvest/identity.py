"""Which stored article a page belongs to."""

from dataclasses import replace
from itertools import pairwise

from django.db.models import Q, QuerySet

from scraping import records
from topicsite.corpus.harvest.tracking import page_key
from topicsite.corpus.models import Article, TrackedPage
from topicsite.corpus.storing.cleaning import clean_line, clean_text

_SHARED_WORDING = 0.5


def identified(page: TrackedPage, record: records.Article) -> records.Article:
    """The record under the id or address that makes storing find its article, if it has one."""
    articles = Article.objects.filter(outlet_id=page.outlet_id)
    article = page.article or articles.filter(url_key=page.key).first()
    if article is None:
        # Templates can give every page one canonical link, and feeds reuse ids: check the claim.
        canonical = articles.filter(url_key=page_key(record.url)).first()
        renamed = articles.filter(pages__guid=page.guid).first() if page.guid else None
        article = next((a for a in (canonical, renamed) if a and _is_same_story(a, record)), None)
        article = article or _at_same_path(articles, record)
        if article is None:
            return replace(record, url=page.url) if canonical else record
    return replace(record, id=article.source_id if article.has_own_id else "", url=article.url)


def shares_wording(stored: Article, record: records.Article) -> bool:
    """Whether the record's text could be an edit of the stored one, if there is any."""
    before, after = _word_pairs(stored.text), _word_pairs(record.text)
    shared = len(before & after) / max(1, min(len(before), len(after)))
    return not stored.text or shared >= _SHARED_WORDING


def _is_same_story(stored: Article, record: records.Article) -> bool:
    # One title over two texts is a site's name or a daily column, unless the time agrees too.
    same_heading = stored.title == record.title and stored.published_as_told == record.published
    return shares_wording(stored, record) or (same_heading and bool(stored.published))


def _at_same_path(articles: QuerySet[Article], record: records.Article) -> Article | None:
    """No list names every tracking parameter, but one that changes nothing on the page is such."""
    path = page_key(record.url).partition("?")[0]
    at_path = articles.filter(Q(url_key=path) | Q(url_key__startswith=f"{path}?"))
    return at_path.filter(title=clean_line(record.title), text=clean_text(record.text)).first()


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(text.casefold().split()))
