"""Delete outlets, articles, commenters and comments for good: each says what is left."""

from collections.abc import Callable
from functools import partial

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet

from topicsite.analysis.linking.store import refresh_hotspots
from topicsite.analysis.models.corrections import Correction, ShortlistMark
from topicsite.analysis.models.llm import CloseReading
from topicsite.analysis.models.topics import PinnedComparison
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.models.scrapes import ScrapePlan, TrackedPage
from topicsite.corpus.storing import outlets
from topicsite.corpus.storing.erasure import erase_commenter, erase_comments
from topicsite.jobs.models import Job
from topicsite.jobs.queue import cancel
from topicsite.maintenance import traces
from topicsite.support.bulk import batched
from topicsite.support.progress import Progress, silent

# Each batch is a transaction, and scrapes on SQLite wait for it.
_ARTICLES_AT_ONCE = 50


def delete_outlet(outlet_id: int, progress: Progress = silent) -> str:
    """Commenters who were erased from it stay erased."""
    traces.plan(of_articles=True)
    ScrapePlan.objects.filter(outlet=outlet_id).delete()
    for job in Job.objects.active().filter(kind="scrape_outlet", arguments__outlet_id=outlet_id):
        cancel(job, "Cancelled because the outlet is being deleted.")
    articles = Article.objects.filter(outlet=outlet_id).values_list("pk", flat=True)
    summary = _delete_in_batches(list(articles), progress)
    outlets.delete_outlet(outlet_id)
    return _finish(summary, progress)


def delete_articles(article_ids: list[int], progress: Progress = silent) -> str:
    traces.plan(of_articles=True)
    return _finish(_delete_in_batches(article_ids, progress), progress)


def erase_commenters(pseudonyms: list[str], progress: Progress = silent) -> str:
    """No scrape or import stores these commenters again."""
    traces.plan(of_articles=False)
    deleted = 0
    for done, pseudonym in enumerate(pseudonyms):
        progress("Erasing commenters", done, len(pseudonyms))
        theirs = Comment.objects.filter(author=pseudonym)
        deleted += _erase(theirs, partial(erase_commenter, pseudonym))
    return _finish(f"comments deleted: {deleted:,}", progress)


def delete_comments(comment_ids: list[int], progress: Progress = silent) -> str:
    """No scrape or import stores these comments again."""
    traces.plan(of_articles=False)
    deleted = 0
    for batch in batched(comment_ids):
        progress("Deleting comments", deleted, len(comment_ids))
        deleted += _erase(Comment.objects.filter(pk__in=batch), partial(erase_comments, batch))
    return _finish(f"comments deleted: {deleted:,}", progress)


@transaction.atomic
def _erase(theirs: QuerySet[Comment], delete: Callable[[], int]) -> int:
    article_ids = list(theirs.order_by("article").values_list("article", flat=True).distinct())
    corrected = theirs.filter(article=OuterRef("article"), source_id=OuterRef("comment_source_id"))
    Correction.objects.filter(Exists(corrected)).delete()
    ShortlistMark.objects.filter(Exists(corrected)).delete()
    CloseReading.objects.filter(article__in=theirs.values("article")).update(has_lost_comments=True)
    deleted = delete()
    refresh_hotspots(article_ids)
    return deleted


def _delete_in_batches(article_ids: list[int], progress: Progress) -> str:
    deleted = 0
    for batch in batched(article_ids, _ARTICLES_AT_ONCE):
        progress("Deleting articles", deleted, len(article_ids))
        with transaction.atomic():
            TrackedPage.objects.filter(article__in=batch).update(listed={})
            _, counts = Article.objects.filter(pk__in=batch).only("pk").delete()
        deleted += counts.get(Article._meta.label, 0)
    summary = f"articles deleted: {deleted:,}"
    if pins := _pins_listing(set(article_ids)):
        summary += f"; pinned comparisons that keep their headlines until unpinned: {pins:,}"
    return summary


def _pins_listing(article_ids: set[int]) -> int:
    listed = PinnedComparison.objects.values_list("evidence__articles", flat=True)
    return sum(any(row[0] in article_ids for row in rows) for rows in listed.iterator(chunk_size=1))


def _finish(summary: str, progress: Progress) -> str:
    if left := traces.remove_planned(progress):
        return f"{summary}. {left}"
    if connection.vendor == "postgresql":
        return f"{summary}. PostgreSQL's files keep the bytes until it reuses their space"
    return summary
