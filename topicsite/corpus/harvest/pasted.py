"""Finding out what a pasted address is, before anything is added for it."""

from datetime import date

from django.db import transaction
from django.utils import timezone

from scraping.discovery.entries import Kind, Window
from scraping.discovery.listings import read_listing
from scraping.errors import ScrapeError
from topicsite.corpus.harvest.failures import as_scrape_error
from topicsite.corpus.harvest.listings import store_found
from topicsite.corpus.harvest.runs import Run
from topicsite.corpus.harvest.sources import add_listing, checked_url
from topicsite.corpus.harvest.tracking import page_key
from topicsite.corpus.models import Listing, Outlet, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.support.errors import UserError


def add_pasted(text: str, run: Run, backfill_to: date | None) -> tuple[Outlet, TrackedPage | None]:
    """The address's outlet and, if it is a single article, its page."""
    url, started, found = checked_url(text), timezone.now(), None
    if not Listing.objects.filter(url=url).exclude(kind="").exists():
        try:
            with as_scrape_error(url):
                found = read_listing(url, run.fetcher, Window(backfill_to))
        except ScrapeError as error:
            raise UserError(f"{url.partition('?')[0]}: {error}") from None
    with transaction.atomic():
        listing = add_listing(url, found.site_url if found else url)
        if backfill_to:
            ScrapePlan.objects.filter(outlet=listing.outlet).update(backfill_to=backfill_to)
        is_article = found is not None and found.kind is Kind.ARTICLE
        if not (is_article and listing.outlet.listings.exclude(pk=listing.pk).exists()):
            run.report_on(listing.outlet)  # With the plan, or the schedule would find it due.
    if found is None:
        return listing.outlet, None
    store_found(listing, found, backfill_to, started)
    if not is_article:
        return listing.outlet, None
    page = listing.outlet.pages.get(key=page_key(url))
    if page.article_id is None or page.state == TrackedPage.State.VARIANT:
        page.state = TrackedPage.State.WAITING  # asked for by name, even if once deleted
        page.save(update_fields=["state"])
    return listing.outlet, page


def drop_if_unreadable(report: ScrapeReport) -> ScrapeReport | UserError:
    """An outlet is not kept if its first scrape could read neither a listing nor an article."""
    outlet = report.outlet
    if (
        not report.problem
        or outlet.articles.exists()
        or outlet.reports.exclude(pk=report.pk).exists()
        or outlet.listings.filter(problem="").exclude(kind="").exists()
    ):
        return report
    outlet.delete()
    return UserError(f"{outlet}: {report.problem}")
