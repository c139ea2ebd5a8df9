"""Stores an article's comments."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.db import connection, transaction

from scraping import records
from topicsite.bulk import batched, insert_rows
from topicsite.corpus.models import Article, Comment, ErasedCommenter, Outlet
from topicsite.corpus.models.published import StoredTime
from topicsite.corpus.pseudonyms import Pseudonyms
from topicsite.corpus.storing.cleaning import clean_key, clean_line, clean_text, clean_url, digest
from topicsite.corpus.storing.counts import Counts

_FIELDS = (
    "source_id", "source", "parent_source_id", "author", "url", "votes", "text",
    *StoredTime._fields,
)  # fmt: skip
_ANALYSED_FIELDS = {"text", "parent_source_id"}
_MOST_VOTES = 2**31 - 1

Values = dict[str, Any]


class Commenters:
    """What storing needs to know of an outlet's commenters. Read it within the transaction."""

    def __init__(self, outlet: Outlet) -> None:
        self.pseudonym_of = cache(Pseudonyms(outlet).of)
        self.erased = set(ErasedCommenter.objects.values_list("pk", flat=True))


@transaction.atomic
def store_thread(article: Article, thread: records.Thread) -> Counts:
    """Adds and updates comments. It removes those that the source marks as removed and, only if
    the thread is complete, those from the same source that it no longer has.
    """
    locked = Article.objects.select_for_update()
    article.refresh_from_db(fields=["revision", "comment_count"], from_queryset=locked)
    return store_locked_thread(article, thread, Commenters(article.outlet))


def store_locked_thread(article: Article, thread: records.Thread, commenters: Commenters) -> Counts:
    """`store_thread` for a caller whose transaction has read and locked, or created, `article`."""
    rows = article.comments.values("pk", *_FIELDS) if article.comment_count else []
    stored = {row["source_id"]: row for row in rows}
    told = _told_comments(thread, commenters)
    if stored and not thread.source:
        told = _apart_from_namesakes(told, stored)

    counts, added, needs_analysis = Counts(), [], False
    for source_id, values in told.items():
        if (row := stored.get(source_id)) is None:
            added.append(values)
        elif changes := _changes(row, values):
            Comment.objects.filter(pk=row["pk"]).update(**changes)
            needs_analysis |= not _ANALYSED_FIELDS.isdisjoint(changes)
            counts.changed += 1
        else:
            counts.known += 1
    _insert(article, added)

    marked = set(map(clean_key, thread.removed))
    gone = [
        row["pk"]
        for source_id, row in stored.items()
        if source_id not in told
        and (source_id in marked or (thread.complete and row["source"] == thread.source))
    ]
    for batch in batched(gone):
        Comment.objects.filter(pk__in=batch).only("pk").delete()

    counts.new, counts.removed = len(added), len(gone)
    if added or gone or needs_analysis:
        article.revision += 1
        article.comment_count = len(stored) + len(added) - len(gone)
        article.save(update_fields=["revision", "comment_count"])
    return counts


@transaction.atomic
def erase_commenter(pseudonym: str) -> int:
    """Deletes a commenter's comments, refuses them from now on, and says how many there were."""
    ErasedCommenter.objects.get_or_create(pseudonym=pseudonym)
    theirs = Comment.objects.filter(author=pseudonym)
    ids_by_article = defaultdict(list)
    for article_id, source_id in theirs.values_list("article", "source_id"):
        ids_by_article[article_id].append(source_id)
    return sum(
        store_thread(Article.objects.get(pk=pk), records.Thread(removed=tuple(ids))).removed
        for pk, ids in sorted(ids_by_article.items())
    )


def _told_comments(thread: records.Thread, commenters: Commenters) -> dict[str, Values]:
    told = {}
    for comment in thread.comments:
        source_id = clean_key(comment.id)
        parent = clean_key(comment.parent or "")
        votes = comment.votes and max(-_MOST_VOTES, min(comment.votes, _MOST_VOTES))
        told[source_id] = {
            "source_id": source_id,
            "source": thread.source,
            "parent_source_id": "" if parent == source_id else parent,
            "author": commenters.pseudonym_of(clean_line(comment.author)),
            "url": clean_url(comment.url),
            "votes": votes,
            "text": clean_text(comment.text),
            **StoredTime.of(comment.published)._asdict(),
        }
    return {
        key: values for key, values in told.items() if values["author"] not in commenters.erased
    }


def _apart_from_namesakes(told: dict[str, Values], stored: dict[str, Any]) -> dict[str, Values]:
    """A file's ids may be mere row numbers. A stranger with a stored id gets one of its own."""
    renamed = {
        key: clean_key(f"{key}~{digest(values['text'])[:8]}")
        for key, values in told.items()
        if key in stored and _is_another_comment(stored[key], values)
    }
    for values in told.values():
        for field in ("source_id", "parent_source_id"):
            values[field] = renamed.get(values[field], values[field])
    return {values["source_id"]: values for values in told.values()}


def _is_another_comment(stored: Values, told: Values) -> bool:
    """An edit changes the wording, but neither who wrote it nor, where that is unknown, when."""
    mark = "author" if stored["author"] and told["author"] else "published"
    is_known = stored[mark] and told[mark]
    return bool(is_known and stored[mark] != told[mark] and stored["text"] != told["text"])


def _changes(stored: Values, told: Values) -> Values:
    """A source that says less (a feed has no parents, a file no votes) erases nothing."""
    untold = () if told["published"] else StoredTime._fields
    return {
        field: value
        for field, value in told.items()
        if value != stored[field] and value not in ("", None) and field not in untold
    }


def _insert(article: Article, comments: list[Values]) -> None:
    adapt_time = connection.ops.adapt_datetimefield_value
    for values in comments:
        values["published"] = adapt_time(values["published"])
    rows = ((article.pk, *(values[field] for field in _FIELDS)) for values in comments)
    insert_rows(Comment, ["article", *_FIELDS], rows)
