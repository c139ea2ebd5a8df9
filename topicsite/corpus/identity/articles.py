"""Which stored article a record is, and whether its text is an edit or only an excerpt."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any, Self

from django.db import connection
from django.db.models import Q, QuerySet

from models_core.text.similarity import containment, normalized, shingles
from scraping import records
from topicsite.corpus.cleaning import clean_key, clean_line, clean_text, digest, stored_url_key
from topicsite.corpus.identity.outlets import name_key
from topicsite.corpus.models import Article, Outlet, TrackedPage

Fields = dict[str, Any]
"""A record's values under the model's field names, without those that it does not give."""

_SHINGLE = 12
_SOME, _MOST = 0.4, 0.75
# In characters. A brief of a few lines may well be rewritten at half its length.
_BRIEF = 100


class KnownArticles:
    """An outlet's articles that a small batch of records may be."""

    def __init__(self, outlet: Outlet, articles: list[Article]) -> None:
        self._outlet, self._articles = outlet, articles

    @classmethod
    def read(cls, batch: Mapping[Outlet, list[Fields]]) -> dict[Outlet, Self]:
        """In one query, which locks them."""
        given = [(outlet, fields) for outlet in batch for fields in batch[outlet]]
        ids = [
            each for outlet, fields in given for each in stored_ids(source_id_of(fields), outlet)
        ]
        # With the outlet in this condition too, SQLite would go through all of its articles.
        by_url = Q(url_key__in=[fields["url_key"] for _, fields in given if "url_key" in fields])
        matches = Article.objects.filter(Q(outlet__in=batch, source_id__in=ids) | by_url)
        found = defaultdict(list)
        for article in matches.select_for_update().order_by("pk"):
            found[article.outlet_id].append(article)
        return {outlet: cls(outlet, found[outlet.pk]) for outlet in batch}

    def add(self, article: Article) -> None:
        self._articles.append(article)

    def has_id(self, source_id: str) -> bool:
        return any(article.source_id == source_id for article in self._articles)

    def find(self, fields: Fields) -> Article | None:
        """By the source's id, else by URL. Two ids at one URL are two articles."""
        ids = stored_ids(source_id_of(fields), self._outlet)
        with_id = [article for article in self._articles if article.source_id in ids]
        if found := next((one for one in with_id if is_same_article(one, fields)), None):
            return found
        # An id that turned out to be another article's is a row number, and says nothing.
        has_id = "source_id" in fields and not with_id
        at_url = (one for one in self._articles if one.url_key == fields.get("url_key"))
        return next((one for one in at_url if not (has_id and one.has_own_id)), None)


def source_id_of(fields: Fields) -> str:
    """Where the source gave no id, the URL stands in, and failing that the wording."""
    given: str = fields.get("source_id") or clean_key(fields.get("url", ""))
    return given or digest(f"{fields.get('title')}\n{fields.get('text')}")


def merged_id(source_id: str, outlet_key: str) -> str:
    """For an article whose id was taken in the outlet that its own was merged into."""
    return clean_key(f"{source_id}~{name_key(outlet_key)}")


def stored_ids(source_id: str, outlet: Outlet) -> list[str]:
    return [source_id, *(merged_id(source_id, key) for key in outlet.keys[1:])]


def outlet_holding(batch: list[Fields]) -> Outlet | None:
    """The outlet that has half of these articles or more. A wire report or two are not enough."""
    by_id = {source_id_of(fields): fields for fields in batch}
    namesakes = Article.objects.filter(source_id__in=by_id).exclude(text="").order_by("pk")
    holders = Counter(
        article.outlet
        for article in namesakes.select_related("outlet")
        if shares_wording(article.text, by_id[article.source_id].get("text", ""), _MOST)
    )
    return next((outlet for outlet, held in holders.most_common(1) if 2 * held >= len(by_id)), None)


def is_same_article(stored: Article, fields: Fields) -> bool:
    """For a record with the stored article's id. Files reuse ids, as they do row numbers."""
    url_key, title, text = (fields.get(name, "") for name in ("url_key", "title", "text"))
    if url_key and (url_key == stored.url_key or fields["url"] == stored.source_id):
        return True
    titles = {normalized(each) for each in (title, stored.title) if each}
    if text and stored.text:
        # Under another title, some shared wording may be no more than the outlet's footer.
        if shares_wording(stored.text, text, _MOST if len(titles) > 1 else _SOME):
            return True
        # A column has one title over many texts.
        is_same_day = bool(stored.published) and fields.get("day") == stored.day
        is_same_title = bool(title and stored.title) and len(titles) == 1
        return is_same_day and is_same_title and not (url_key and stored.url_key)
    return len(titles) < 2 and not (url_key and stored.url_key)


def shares_wording(stored: str, text: str, share: float = _SOME) -> bool:
    """Whether one text could be an edit of the other."""
    if stored == text:
        return True
    shorter, longer = sorted((shingles(each, _SHINGLE) for each in (stored, text)), key=len)
    return containment(shorter, longer) > share


def is_excerpt(text: str, stored: str) -> bool:
    """Whether the text is a snippet, a summary or a paywall's teaser beside the stored one."""
    if len(stored) - len(text) < max(_BRIEF, len(stored) // 5):
        return False
    if 2 * len(text) < len(stored):
        return True
    new = shingles(text, _SHINGLE)
    is_cut_short = containment(shingles(stored[-len(stored) // 5 :], _SHINGLE), new) < 0.25
    return is_cut_short and containment(new, shingles(stored, _SHINGLE)) > 0.6


def identify_page(
    page: TrackedPage, record: records.Article
) -> tuple[Article | None, records.Article]:
    """The page's stored article, if any, and the record under an address that is no other's."""
    articles = Article.objects.filter(outlet_id=page.outlet_id)
    article = page.article or articles.filter(url_key=page.key).first()
    if article is None:
        # Templates can give every page one canonical link, and feeds reuse ids: check the claim.
        claimed = Q(url_key=stored_url_key(record.url)) | Q(source_id=clean_key(record.url))
        canonical = _first_in(page.outlet_id, Article.objects.filter(claimed))
        renamed = articles.filter(pages__guid=page.guid).first() if page.guid else None
        article = next((a for a in (canonical, renamed) if a and _is_same_story(a, record)), None)
        article = article or _at_same_path(page.outlet_id, record) or _copied(articles, record)
        if article is None and canonical:
            return None, replace(record, url=page.url)
    return article, record


def has_moved(article: Article, record: records.Article, found_at: str) -> bool:
    """Whether the article now lives at another path, which its page calls its own."""
    key = stored_url_key(found_at)
    return (
        key == stored_url_key(record.url)
        and key.partition("?")[0] != article.url_key.partition("?")[0]
        and not Article.objects.filter(outlet_id=article.outlet_id, url_key=key).exists()
    )


def _is_same_story(stored: Article, record: records.Article) -> bool:
    # One title over two texts is a site's name or a daily column, unless the time agrees too.
    same_heading = stored.title == record.title and stored.published_as_given == record.published
    is_edit = not stored.text or shares_wording(stored.text, record.text)
    return is_edit or (same_heading and bool(stored.published))


def _first_in(outlet_id: int, articles: QuerySet[Article]) -> Article | None:
    """With the outlet in the query, SQLite would go through all of its articles."""
    own = (article for article in articles if article.outlet_id == outlet_id)
    return min(own, key=lambda article: article.pk, default=None)


def _at_same_path(outlet_id: int, record: records.Article) -> Article | None:
    """No list names every tracking parameter, but one that changes nothing on the page is such."""
    path = stored_url_key(record.url).partition("?")[0]
    with_query = Q(url_key__startswith=f"{path}?")
    if connection.vendor == "sqlite":  # Its LIKE ignores case, and so the index.
        with_query = Q(url_key__gte=f"{path}?", url_key__lt=f"{path}@")
    at_path = Article.objects.filter(Q(url_key=path) | with_query)
    same = at_path.filter(title=clean_line(record.title), text=clean_text(record.text))
    return _first_in(outlet_id, same)


def _copied(articles: QuerySet[Article], record: records.Article) -> Article | None:
    """The same title, date and text at another address, unless it has a discussion of its own."""
    when = record.published
    same_day = Q(day=date(when.year, when.month, when.day)) if when else Q(published=None)
    shown = {clean_text(comment.text) for thread in record.threads for comment in thread.comments}
    for twin in articles.filter(
        same_day, title=clean_line(record.title), text=clean_text(record.text)
    ):
        stored = set(twin.comments.exclude(text="").values_list("text", flat=True))
        if 2 * len(stored & shown) >= len(stored):
            return twin
    return None
