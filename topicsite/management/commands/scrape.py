"""Add and scrape outlets, feeds or single articles; with no URL, scrape every outlet."""

from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.utils import timezone

from topicsite.corpus.crawling.schedule import followed_outlets, outlets_due, texts_due
from topicsite.corpus.crawling.scrapes import retry_missing_texts, scrape_outlets, scrape_urls
from topicsite.corpus.crawling.sources import scrape_status
from topicsite.corpus.models import ScrapePlan, ScrapeReport
from topicsite.management import base
from topicsite.support.errors import UserError

_FAILURES_SHOWN = 20


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL")
        parser.add_argument(
            "--since",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="backfill to this date, where a sitemap or an API allows; it is remembered",
        )
        parser.add_argument(
            "--due", action="store_true", help="only what the schedule has due, for cron"
        )

    def may_install(self, **options: Any) -> bool:
        return bool(options["urls"])

    def handle(self, *args: Any, **options: Any) -> None:
        outcomes = self._scrape(options["urls"], options["since"], due=options["due"])
        problems = [str(outcome) for outcome in outcomes if isinstance(outcome, UserError)]
        for report in outcomes:
            if isinstance(report, ScrapeReport):
                self._show(report)
                problems += [f"{report.outlet}: {report.problem}"] if report.problem else []
        if problems:
            raise UserError("\n".join(problems))

    def _scrape(
        self, urls: list[str], since: date | None, *, due: bool
    ) -> list[ScrapeReport | UserError]:
        if urls and due:
            raise UserError("Give either addresses or --due.")
        if since and since > timezone.localdate():
            raise UserError("The date after --since is in the future.")
        if urls:
            return scrape_urls(urls, self.progress, backfill_to=since)
        if not (followed_outlets().exists() or (due and texts_due(timezone.now()).exists())):
            raise UserError("There is no outlet to scrape yet: give the address of one.")
        if since:
            ScrapePlan.objects.update(backfill_to=since)
        outlets = outlets_due(timezone.now()) if due else followed_outlets()
        reports = scrape_outlets(outlets, self.progress, scheduled=due)
        return [*reports, *(retry_missing_texts(self.progress) if due else [])]

    def _show(self, report: ScrapeReport) -> None:
        self.stdout.write(f"{report.outlet}: {report}")
        status = scrape_status(report.outlet)
        problems = [(listing.url, listing.problem) for listing in status.listings]
        problems += [(page.url, page.problem) for page in status.failures[:_FAILURES_SHOWN]]
        for url, problem in problems:
            if problem:
                self.stderr.write(base.printable(f"  {url}: {problem}"))
        if status.failure_count > _FAILURES_SHOWN:
            self.stderr.write(f"  and {status.failure_count - _FAILURES_SHOWN:,} more")
        for note, articles in status.notes:
            self.stderr.write(f"  {note} (articles: {articles:,})")
