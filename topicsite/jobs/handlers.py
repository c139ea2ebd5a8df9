"""What each kind of job does. Services are imported on use, so the web process never loads them."""

from datetime import date
from typing import TYPE_CHECKING

from topicsite.corpus.harvest.schedule import followed_outlets
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.models.scrapes import ScrapeReport, total_of
from topicsite.jobs.models import Job
from topicsite.support.errors import UserError

if TYPE_CHECKING:
    from topicsite.jobs.attempt import Attempt


def scrapes_under_way() -> dict[int, Job]:
    """For each outlet that is being scraped, by its id, the job that does it."""
    active = Job.objects.active().in_bulk()
    begun = ScrapeReport.objects.whole().filter(is_finished=False, job_id__in=active)
    return {outlet: active[job] for outlet, job in begun.values_list("outlet", "job_id") if job}


def scrape_all(attempt: "Attempt") -> str:
    from topicsite.jobs.parts import spread

    # A part joins another scrape of its outlet, but would run beside a first one.
    being_added = [
        pk for pk, job in scrapes_under_way().items() if job.kind in ("scrape_url", "import")
    ]
    followed = followed_outlets().exclude(pk__in=being_added).values_list("pk", flat=True)
    parts = spread(
        attempt, "Scraping outlets", "scrape_outlet", [{"outlet_id": pk} for pk in followed]
    )
    failed = [part for part in parts if part.state == Job.State.FAILED]
    if failed and len(failed) == len(parts):
        if all(part.is_dismissed for part in failed):
            _leave_to_outlet(attempt)
        raise UserError(f"No outlet could be scraped. {failed[0].error}")
    scraped = sum(part.state == Job.State.DONE for part in parts)
    return f"{scraped} of {len(parts)} outlets scraped"


def scrape_outlet(attempt: "Attempt", outlet_id: int, scheduled: bool = False) -> str:
    from topicsite.corpus.harvest import scrapes

    # A restarted job has new parts, which take up the reports of its earlier ones.
    job_id = attempt.job.parent_id or attempt.job.pk
    outlet = _outlet(outlet_id)
    report = scrapes.scrape_outlet(outlet, attempt.progress, scheduled=scheduled, job_id=job_id)
    return _summary(attempt, report)


def scrape_article(attempt: "Attempt", article_id: int) -> str:
    from topicsite.corpus.harvest import scrapes

    article = Article.objects.filter(pk=article_id).first()
    if article is None:
        raise UserError("The article has been deleted.")
    return str(scrapes.scrape_article(article, attempt.progress, job_id=attempt.job.pk))


def scrape_url(attempt: "Attempt", url: str, backfill_to: str = "") -> str:
    from topicsite.corpus.harvest import scrapes

    first_day = date.fromisoformat(backfill_to) if backfill_to else None
    report = scrapes.scrape_url(url, attempt.progress, backfill_to=first_day, job_id=attempt.job.pk)
    return _summary(attempt, report)


def fetch_texts(attempt: "Attempt", outlet_id: int | None = None) -> str:
    from topicsite.corpus.harvest import scrapes

    outlet = _outlet(outlet_id) if outlet_id else None
    return _texts(
        scrapes.fetch_missing_texts(attempt.progress, outlet=outlet, job_id=attempt.job.pk)
    )


def retry_texts(attempt: "Attempt") -> str:
    from topicsite.corpus.harvest import scrapes

    return _texts(scrapes.retry_missing_texts(attempt.progress, job_id=attempt.job.pk))


def _outlet(pk: int) -> Outlet:
    outlet = Outlet.objects.filter(pk=pk).first()
    if outlet is None:
        raise UserError("The outlet has been deleted.")
    return outlet


def _texts(reports: list[ScrapeReport]) -> str:
    if reports and all(r.problem and not (r.new or r.changed) for r in reports):
        raise UserError(f"No text could be fetched. {reports[0].problem}")
    return str(total_of(reports)) if reports else "there was no text to fetch"


def _summary(attempt: "Attempt", report: ScrapeReport) -> str:
    if not report.problem:
        return str(report)
    if report.is_whole:
        _leave_to_outlet(attempt)
    raise UserError(report.problem)


def _leave_to_outlet(attempt: "Attempt") -> None:
    """The overview tells of a failing outlet once, and not of each job that meets it."""
    Job.objects.filter(pk=attempt.job.pk).update(is_dismissed=True)


def import_upload(attempt: "Attempt", upload_id: int) -> str:
    from topicsite.corpus.importing import uploads

    imported = uploads.import_upload(upload_id, attempt.progress, job_id=attempt.job.pk)
    fetched = list(ScrapeReport.objects.filter(job_id=attempt.job.pk))
    return f"{imported}. From the web, {total_of(fetched)}" if fetched else str(imported)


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
