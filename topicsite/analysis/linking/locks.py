"""Row locks against scrapes, held until the transaction ends. SQLite has one writer anyway."""

from collections.abc import Sequence

from topicsite.corpus.models import Article, Outlet
from topicsite.support.bulk import batched


def lock_outlets() -> None:
    """Call it first in a transaction that writes about several articles.

    Storing locks an outlet and then its articles, in an order of its own. Locking our articles in
    order is not enough against that: on commit, foreign keys lock every article that was named.
    """
    list(Outlet.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def lock_articles(article_ids: Sequence[int]) -> list[int]:
    """Gives those that exist."""
    locking = Article.objects.select_for_update().order_by("pk").values_list("pk", flat=True)
    return [pk for batch in batched(article_ids) for pk in locking.filter(pk__in=batch)]
