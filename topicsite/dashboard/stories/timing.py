"""Who published first, claiming no more than the sources told."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from topicsite.corpus.models import Article
from topicsite.corpus.models.published import Precision


def known_time(article: Article) -> datetime | None:
    """None if only the date is known. Midnight without a zone is how many sources write a date."""
    if article.published is None or article.precision == Precision.DAY:
        return None
    if article.precision == Precision.NO_ZONE and article.published.time() == time():
        return None
    return article.published


def told_day(article: Article) -> date:
    """The date as its source gave it, so that it compares with other sources' bare dates."""
    told = article.published_as_given or article.day
    return told.date() if isinstance(told, datetime) else told


def first_published(articles: Sequence[Article]) -> list[Article]:
    """Those that no other is known to precede. A bare date ties with everything on that day."""
    dated = [article for article in articles if article.published]
    earliest_day = min(map(told_day, dated), default=None)
    earliest_time = min(filter(None, map(known_time, dated)), default=None)
    earliest_bare = min(
        (told_day(each) for each in dated if not known_time(each)), default=date.max
    )

    def is_first(article: Article) -> bool:
        if moment := known_time(article):
            return moment == earliest_time and told_day(article) <= earliest_bare
        return told_day(article) == earliest_day

    return list(filter(is_first, dated))


def delay(article: Article, firsts: Sequence[Article]) -> str:
    """How long after the first it came, in words."""
    if not article.published or not firsts or article in firsts:
        return ""
    moment, starts = known_time(article), [known_time(first) for first in firsts]
    if moment and all(starts):
        gap = moment - min(filter(None, starts))
        if gap < timedelta(hours=1):
            return f"{max(gap // timedelta(minutes=1), 1)} min later"
        if gap < timedelta(days=2):
            return f"{gap // timedelta(hours=1)} h later"
        return f"{gap.days:,} days later"
    days = (told_day(article) - min(map(told_day, firsts))).days
    return "the same day" if days <= 0 else "the next day" if days == 1 else f"{days:,} days later"
