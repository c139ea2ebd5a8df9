"""What each kind of job does. Services are imported on use, so the web process never loads them."""

from datetime import date
from typing import TYPE_CHECKING

from topicsite.corpus.harvest.schedule import followed_outlets
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.models.scrapes import ScrapeReport
from topicsite.errors import UserError
from topicsite.jobs.models import Job

if TYPE_CHECKING:
    from topicsite.jobs.attempt import Attempt


def scrape_all(attempt: "Attempt") -> str:
    from topicsite.jobs.parts import spread

    followed = followed_outlets().values_list("pk", flat=True)
    parts = spread(
        attempt, "Scraping outlets", "scrape_outlet", [{"outlet_id": pk} for pk in followed]
    )
    failed = [part for part in parts if part.state == Job.State.FAILED]
    if failed and len(failed) == len(parts):
        raise UserError(f"No outlet could be scraped. {failed[0].error}")
    scraped = sum(part.state == Job.State.DONE for part in parts)
    return f"{scraped} of {len(parts)} outlets scraped"


def scrape_outlet(attempt: "Attempt", outlet_id: int, scheduled: bool = False) -> str:
    from topicsite.corpus.harvest import scrapes

    outlet = Outlet.objects.filter(pk=outlet_id).first()
    if outlet is None:
        raise UserError("The outlet has been deleted.")
    return _summary(scrapes.scrape_outlet(outlet, attempt.progress, scheduled=scheduled))


def scrape_article(attempt: "Attempt", article_id: int) -> str:
    from topicsite.corpus.harvest import scrapes

    article = Article.objects.filter(pk=article_id).first()
    if article is None:
        raise UserError("The article has been deleted.")
    return _summary(scrapes.scrape_article(article, attempt.progress))


def scrape_url(attempt: "Attempt", url: str, backfill_to: str = "") -> str:
    from topicsite.corpus.harvest import scrapes

    first_day = date.fromisoformat(backfill_to) if backfill_to else None
    return _summary(scrapes.scrape_url(url, attempt.progress, backfill_to=first_day))


def fetch_texts(attempt: "Attempt") -> str:
    from topicsite.corpus.harvest import scrapes

    reports = scrapes.fetch_missing_texts(attempt.progress)
    return "; ".join(f"{report.outlet}: {report.problem or report}" for report in reports)


def _summary(report: ScrapeReport) -> str:
    if report.problem:
        raise UserError(report.problem)
    return str(report)


def import_upload(attempt: "Attempt", upload_id: int) -> str:
    from topicsite.corpus.importing import uploads

    return str(uploads.import_upload(upload_id, attempt.progress))


def analyze(attempt: "Attempt", refit: bool = False) -> str:
    from topicsite.analysis import pipeline
    from topicsite.jobs.parts import spread

    batches = pipeline.begin(attempt.progress, refit, attempt.guard)
    stage = "Tying comments to sentences, in batches"
    for part in spread(attempt, stage, "link_batch", [{"batch": batch} for batch in batches]):
        if part.state != Job.State.DONE:
            raise UserError(part.error or "A part of the analysis was cancelled.")
    return f"articles analysed: {pipeline.finish(attempt.progress, attempt.guard):,}"


def link_batch(attempt: "Attempt", batch: list[int]) -> None:
    from topicsite.analysis import pipeline

    pipeline.link_batch(batch, attempt.progress, attempt.guard)


def theme_run(attempt: "Attempt", run_id: int) -> None:
    from topicsite.analysis.themes import lab

    lab.run_model(run_id, attempt.progress)
