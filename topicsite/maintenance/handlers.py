"""The maintenance jobs. Services are imported on use, so the web process never loads them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from topicsite.jobs.attempt import Attempt


def delete_outlet(attempt: "Attempt", outlet_id: int) -> str:
    from topicsite.maintenance import erasure

    return erasure.delete_outlet(outlet_id, attempt.progress)


def merge_outlets(attempt: "Attempt", source_id: int, target_id: int) -> str:
    from topicsite.analysis.linking.corrections import move_corrections
    from topicsite.corpus.models import Article
    from topicsite.corpus.storing.outlets import merge_outlet

    both = Article.objects.filter(outlet__in=[source_id, target_id])
    before = both.count()
    merge_outlet(source_id, target_id, move_corrections, attempt.progress)
    return f"articles: {both.count():,}, of which both outlets had {before - both.count():,}"


def delete_articles(attempt: "Attempt", article_ids: list[int]) -> str:
    from topicsite.maintenance import erasure

    return erasure.delete_articles(article_ids, attempt.progress)


def erase_commenters(attempt: "Attempt", pseudonyms: list[str]) -> str:
    from topicsite.maintenance import erasure

    return erasure.erase_commenters(pseudonyms, attempt.progress)


def delete_comments(attempt: "Attempt", comment_ids: list[int]) -> str:
    from topicsite.maintenance import erasure

    return erasure.delete_comments(comment_ids, attempt.progress)


def remove_traces(attempt: "Attempt", of_articles: bool) -> str:
    from topicsite.jobs import leases
    from topicsite.jobs.attempt import Interrupted
    from topicsite.maintenance import traces

    if left := traces.remove(attempt.job, of_articles, attempt.progress):
        leases.postpone(attempt.job, left)
        raise Interrupted
    return "no trace is left"


def prune(attempt: "Attempt") -> str:
    from topicsite.maintenance import pruning, traces

    left = traces.remove_planned(attempt.progress)
    summary = f"old records removed: {pruning.prune(attempt.progress):,}"
    return f"{summary}. {left}" if left else summary
