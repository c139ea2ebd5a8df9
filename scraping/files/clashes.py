"""Rejects a row that reuses an earlier row's id for another text, which would overwrite it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scraping.files.entries import Entry, Found, Rejected
from scraping.records import Article
from scraping.urls import outlet_name, url_key


def without_clashes(entries: Iterable[Entry]) -> Iterator[Entry]:
    texts = _Texts()
    for entry in entries:
        if not isinstance(entry, Found):
            yield entry
            continue
        article = entry.article
        if article.text and not entry.only_comments and texts.clash(_key(article), article.text):
            yield Rejected(
                entry.place,
                f"An earlier article has the same {'id' if article.id else 'address'} but another "
                "text. If the rows are comments, import them as comments.",
            )
        else:
            yield from _checked_comments(entry, texts)


def _checked_comments(entry: Found, texts: "_Texts") -> Iterator[Entry]:
    article = entry.article
    owner = (article.outlet, article.id, article.url or (not article.id and article.text))
    for thread in article.threads:
        kept = []
        for comment in thread.comments:
            if texts.clash((owner, comment.id), comment.text):
                cause = f"An earlier comment on this article has the id “{comment.id[:40]}” too."
                yield Rejected(entry.place, cause)
            else:
                kept.append(comment)
        if len(kept) < len(thread.comments):
            article = replace(article, threads=(replace(thread, comments=tuple(kept)),))
    yield entry if article is entry.article else replace(entry, article=article)


def _key(article: Article) -> object:
    outlet = article.outlet.casefold() or outlet_name(article.url)
    return outlet, article.id or url_key(article.url) or article.text


class _Texts:
    """Only hashes are kept, so that a million rows take little memory."""

    def __init__(self) -> None:
        self._seen: dict[int, int] = {}

    def clash(self, key: object, text: str) -> bool:
        return self._seen.setdefault(hash(key), hash(text)) != hash(text)
