"""The maintenance jobs. Services are imported on use, so the web process never loads them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from topicsite.jobs.attempt import Attempt


def delete_outlet(attempt: "Attempt", outlet_id: int) -> str:
    from topicsite.maintenance import erasure

    return f"articles deleted: {erasure.delete_outlet(outlet_id, attempt.progress):,}"


def delete_articles(attempt: "Attempt", article_ids: list[int]) -> str:
    from topicsite.maintenance import erasure

    return f"articles deleted: {erasure.delete_articles(article_ids, attempt.progress):,}"


def erase_commenters(attempt: "Attempt", pseudonyms: list[str]) -> str:
    from topicsite.maintenance import erasure

    return f"comments deleted: {erasure.erase_commenters(pseudonyms, attempt.progress):,}"


def prune(attempt: "Attempt") -> str:
    from topicsite.maintenance import pruning

    return f"old records removed: {pruning.prune(attempt.progress):,}"
