"""The scraping services. The parsers are slow to import, so each loads them when it is called."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from django.db import transaction

from topicsite.corpus.harvest.sources import add_source
from topicsite.corpus.models import Article, Outlet, ScrapeReport
from topicsite.errors import UserError
from topicsite.progress import Progress, silent

if TYPE_CHECKING:
    from topicsite.corpus.harvest.runs import Run


def scrape_outlets(
    outlets: Iterable[Outlet], progress: Progress = silent, *, scheduled: bool = False
) -> list[ScrapeReport]:
    """Scrapes outlets side by side. One that fails gets a report with a `problem`.

    A `scheduled` scrape visits what is new or due; any other also revisits the newest articles.
    """
    outlets = list(outlets)
    for outlet in outlets:
        if outlet.url and not hasattr(outlet, "plan") and not outlet.articles.exists():
            add_source(outlet.url, outlet.name)  # made by hand, with only its home page
    with _run(progress) as run:
        return run.side_by_side(outlets, partial(run.scrape, scheduled=scheduled))


def scrape_outlet(
    outlet: Outlet, progress: Progress = silent, *, scheduled: bool = False
) -> ScrapeReport:
    return scrape_outlets([outlet], progress, scheduled=scheduled)[0]


def scrape_url(
    url: str, progress: Progress = silent, *, backfill_to: date | None = None
) -> ScrapeReport:
    """Adds and scrapes an outlet, a feed or one article. An unreadable address adds nothing."""
    [outcome] = scrape_urls([url], progress, backfill_to=backfill_to)
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def scrape_urls(
    urls: Iterable[str], progress: Progress = silent, *, backfill_to: date | None = None
) -> list[ScrapeReport | UserError]:
    """An error for each address that could not be added, then a report for each outlet."""
    from topicsite.corpus.harvest.pasted import add_pasted

    errors: list[ScrapeReport | UserError] = []
    whole: set[Outlet] = set()
    single: defaultdict[Outlet, list[int]] = defaultdict(list)
    with _run(progress) as run:
        for url in urls:
            try:
                outlet, page = add_pasted(url, run.fetcher, backfill_to)
            except UserError as error:
                errors.append(error)
                continue
            if page:
                single[outlet].append(page.pk)
            else:
                whole.add(outlet)

        def work(outlet: Outlet) -> ScrapeReport:
            return (
                run.scrape(outlet) if outlet in whole else run.scrape_pages(outlet, single[outlet])
            )

        return errors + run.side_by_side(sorted({*whole, *single}, key=str), work)


def scrape_article(article: Article, progress: Progress = silent) -> ScrapeReport:
    """Reads one article and its comments again, whatever its age."""
    from topicsite.corpus.harvest.tracking import track_article

    if not article.url:
        raise UserError("This article has no address to fetch.")
    with _run(progress) as run:
        work = partial(run.scrape_pages, page_ids=[track_article(article).pk])
        [report] = run.side_by_side([article.outlet], work)
    if report.problem:
        raise UserError(report.problem)
    return report


def fetch_missing_texts(progress: Progress = silent) -> list[ScrapeReport]:
    """Fetches the articles that came from a file with only an address. Refused ones wait a day."""
    missing = Article.objects.filter(text="").exclude(url="").select_related("outlet")
    if not missing.exists():
        return []
    from topicsite.corpus.harvest.tracking import track_article

    with _run(progress) as run:
        pages: defaultdict[Outlet, list[int]] = defaultdict(list)
        with transaction.atomic():
            for article in missing.order_by("pk"):
                page = track_article(article)
                if not page.visited_at or (page.due_at and page.due_at <= run.started):
                    pages[article.outlet].append(page.pk)
        return run.side_by_side(list(pages), lambda outlet: run.scrape_pages(outlet, pages[outlet]))


def _run(progress: Progress) -> "Run":
    from topicsite.corpus.harvest.runs import Run

    return Run(progress)
