"""An analysis: `begin`, then `link_batch` for each batch on any worker, then `finish`.

Verdicts, topics and stories are each published for themselves. Every step can be killed
and run again, and work that was staged is not repeated. `guard` is called last in each
transaction, and raises if the caller has lost the right to store results.
"""

from collections.abc import Callable
from itertools import count

from django.db import transaction

from topicsite.analysis import feedback, stories
from topicsite.analysis.linking.linkers import fit_due_backgrounds, load_encoders
from topicsite.analysis.linking.stage import outdated_batches, publish_analyses, stage_analyses
from topicsite.analysis.linking.store import lock_outlets
from topicsite.analysis.topics import fit as topics
from topicsite.support.progress import Progress, silent

Guard = Callable[[], None]
_LINKING = "Tying comments to sentences"


def _unguarded() -> None:
    pass


def begin(
    progress: Progress = silent, refit: bool = False, guard: Guard = _unguarded
) -> list[list[int]]:
    """Fits what is due, and gives the articles that need linking, in batches."""
    fit_due_backgrounds(progress, refit, guard)
    load_encoders(progress)
    return outdated_batches()


def link_batch(batch: list[int], progress: Progress = silent, guard: Guard = _unguarded) -> None:
    done = count(1)
    stage_analyses(batch, lambda: progress(_LINKING, next(done), len(batch)), guard)


def finish(progress: Progress = silent, guard: Guard = _unguarded) -> int:
    """Publishes verdicts, then topics and stories. Gives the number of articles linked."""
    progress("Publishing the results", 0, 0)
    with transaction.atomic():
        lock_outlets()
        linked = publish_analyses()
        feedback.apply_layers(progress, _unguarded)
        guard()
    feedback.refit_layers()
    feedback.apply_layers(progress, guard)
    try:
        topics.update(progress, guard)
    finally:
        stories.update(progress, guard)
    return linked


def analyze_one(article_id: int, progress: Progress = silent, guard: Guard = _unguarded) -> None:
    """Publishes one article's verdicts, and leaves topics and stories as they are."""
    fit_due_backgrounds(progress, False, guard)
    link_batch([article_id], progress, guard)
    with transaction.atomic():
        lock_outlets()
        publish_analyses(pk=article_id)
        feedback.apply_layers(progress, _unguarded)
        guard()
