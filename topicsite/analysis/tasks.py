"""The analysis's kinds of job."""

from topicsite.analysis import encoding
from topicsite.corpus.models import Article
from topicsite.jobs.models import Job
from topicsite.jobs.registry import task
from topicsite.jobs.runner import Attempt, fan_out
from topicsite.support.errors import UserError

RESULTS_LOCK = "results"
"""Held by every job that publishes results or deletes what they are made from."""
_ENCODER_MISSING = (
    "The text encoder is missing: threads and stories that it has analysed wait for it, and others "
    "are analysed by words alone"
)


# A running analysis has already chosen its articles, so newer ones need another.
@task("Analysis", lock=RESULTS_LOCK, joins_running=False)
def analyze(attempt: Attempt, refit: bool = False) -> str:
    from topicsite.analysis import pipeline

    batches = pipeline.begin(attempt.progress, refit, attempt.guard)
    stage = "Tying comments to sentences, in batches"
    for part in fan_out(attempt, stage, "link_batch", [{"batch": batch} for batch in batches]):
        if part.state != Job.State.DONE:
            raise UserError(part.error or "A part of the analysis was cancelled.")
    summary = f"articles analysed: {pipeline.finish(attempt.progress, attempt.guard):,}"
    attempt.job.is_incomplete = Article.objects.exists() and encoding.is_missing()
    return f"{summary}. {_ENCODER_MISSING}" if attempt.job.is_incomplete else summary


@task("Tie a batch of comments to sentences")
def link_batch(attempt: Attempt, batch: list[int]) -> None:
    from topicsite.analysis import pipeline

    pipeline.link_batch(batch, attempt.progress, attempt.guard)


@task("Theme model run")
def theme_run(attempt: Attempt, run_id: int) -> None:
    from topicsite.analysis.themes import lab

    lab.run_model(run_id, attempt.progress)
