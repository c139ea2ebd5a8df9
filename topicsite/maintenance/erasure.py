"""Delete outlets, articles and commenters for good: from the tables, the index and the disk."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from topicsite.analysis.linking.hotspots import refresh_hotspots
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.themes.store import forget_themes
from topicsite.bulk import batched
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.models.scrapes import ScrapePlan
from topicsite.corpus.search.index import forget_deleted_text
from topicsite.corpus.storing import outlets
from topicsite.corpus.storing.comments import erase_commenter
from topicsite.jobs.models import Job
from topicsite.jobs.queue import cancel
from topicsite.maintenance.compaction import compact
from topicsite.progress import Progress, silent

# Each batch is a transaction, and scrapes on SQLite wait for it.
_ARTICLES_AT_ONCE = 50


def delete_outlet(outlet_id: int, progress: Progress = silent) -> int:
    """Gives the number of articles. Commenters who were erased from it stay erased."""
    ScrapePlan.objects.filter(outlet=outlet_id).delete()
    for job in Job.objects.active().filter(kind="scrape_outlet", arguments__outlet_id=outlet_id):
        cancel(job, "Cancelled because the outlet is being deleted.")
    articles = Article.objects.filter(outlet=outlet_id).values_list("pk", flat=True)
    deleted = _delete_in_batches(list(articles), progress)
    outlets.delete_outlet(outlet_id)
    _remove_traces(progress)
    return deleted


def delete_articles(article_ids: list[int], progress: Progress = silent) -> int:
    deleted = _delete_in_batches(article_ids, progress)
    _remove_traces(progress)
    return deleted


def erase_commenters(pseudonyms: list[str], progress: Progress = silent) -> int:
    """Gives the number of comments. No scrape or import stores these commenters again."""
    deleted = 0
    for done, pseudonym in enumerate(pseudonyms):
        progress("Erasing commenters", done, len(pseudonyms))
        deleted += _erase(pseudonym)
    _remove_traces(progress)
    return deleted


@transaction.atomic
def _erase(pseudonym: str) -> int:
    theirs = Comment.objects.filter(author=pseudonym)
    article_ids = list(theirs.order_by("article").values_list("article", flat=True).distinct())
    corrected = theirs.filter(article=OuterRef("article"), source_id=OuterRef("comment_source_id"))
    Correction.objects.filter(Exists(corrected)).delete()
    deleted = erase_commenter(pseudonym)
    refresh_hotspots(article_ids)
    return deleted


def _delete_in_batches(article_ids: list[int], progress: Progress) -> int:
    deleted = 0
    for batch in batched(article_ids, _ARTICLES_AT_ONCE):
        progress("Deleting articles", deleted, len(article_ids))
        _, counts = Article.objects.filter(pk__in=batch).only("pk").delete()
        deleted += counts.get(Article._meta.label, 0)
    return deleted


def _remove_traces(progress: Progress) -> None:
    progress("Removing traces", 0, 0)
    forget_themes()
    forget_deleted_text()
    compact()
