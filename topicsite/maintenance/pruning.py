"""Remove what only time adds, so that disk use follows the corpus.

An analysis replaces the results before it, so these need no pruning. Pinned ones are never touched.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from topicsite.access import throttle
from topicsite.access.models import SignInAttempt
from topicsite.analysis.models.themes import ThemeExperiment
from topicsite.corpus.importing.uploads import forget_old_uploads
from topicsite.corpus.models.scrapes import HostTurn
from topicsite.jobs.models import Job, Worker
from topicsite.maintenance.compaction import shrink
from topicsite.support.bulk import delete_in_batches
from topicsite.support.progress import Progress, silent

HISTORY = timedelta(days=30)
LONG_HISTORY = timedelta(days=365)
EXPERIMENTS_KEPT = 20
DAY = timedelta(days=1)


def prune(progress: Progress = silent) -> int:
    """Gives the number of rows removed."""
    progress("Pruning", 0, 0)
    forget_old_uploads()
    removed = sum(map(delete_in_batches, _outdated(timezone.now())))
    shrink(progress)
    return removed


def _outdated(now: datetime) -> Iterator[QuerySet[Any]]:
    yield Job.objects.filter(finished_at__lt=now - HISTORY)
    yield Job.objects.filter(state=Job.State.DONE, parent__finished_at__lt=now - DAY)
    yield Worker.objects.filter(seen_at__lt=now - DAY)
    yield Session.objects.filter(expire_date__lt=now)
    yield SignInAttempt.objects.filter(made_at__lt=now - throttle.WINDOW)
    yield LogEntry.objects.filter(action_time__lt=now - LONG_HISTORY)
    yield HostTurn.objects.filter(opens_at__lt=now - DAY)
    latest = list(ThemeExperiment.objects.values_list("pk", flat=True)[:EXPERIMENTS_KEPT])
    yield ThemeExperiment.objects.filter(made__lt=now - LONG_HISTORY).exclude(pk__in=latest)
