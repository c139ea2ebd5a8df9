"""What every worker does besides its jobs, so that no single one is indispensable."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from topicsite.corpus.harvest.schedule import CLOCK_SKEW, outlets_due, texts_due
from topicsite.corpus.models import Outlet
from topicsite.jobs import handlers, leases, presence
from topicsite.jobs.broker import Channel
from topicsite.jobs.kinds import KINDS
from topicsite.jobs.models import Job, Worker
from topicsite.jobs.queue import enqueue, lock_of

REPORT_SECONDS = 20
# An outlet whose scrape keeps crashing stays due. It must not be tried in a tight loop.
SCRAPE_PAUSE = timedelta(minutes=5)
RETRY_PAUSE = timedelta(hours=1)


class Housekeeper:
    def __init__(self, queue: str, channel: Channel) -> None:
        self.queue = queue
        self.channel = channel
        self._report_due = 0.0

    def tick(self) -> None:
        # First, so that a worker which cannot reach the queue does not report as alive.
        is_queue_empty = self.channel.huey.pending_count() == 0
        leases.recover()
        if time.monotonic() >= self._report_due:
            self._report(seen_at=timezone.now())
            self._report_due = time.monotonic() + REPORT_SECONDS
            run_schedule()
            self._report(scheduled_at=timezone.now())
        if is_queue_empty:
            ready = Job.objects.ready().filter(queue=self.queue).order_by("pk")
            self.channel.send(list(ready.values_list("pk", flat=True)))

    def _report(self, **times: Any) -> None:
        process = presence.process_id()
        identity = {"process": process, "name": presence.process_name(), "queue": self.queue}
        Worker.objects.update_or_create(pk=f"{process} {self.queue}", defaults=identity | times)


def request_scrape(outlet: Outlet) -> Job:
    """The scrape that is under way, however it began, or else a new one."""
    under_way = handlers.scrapes_under_way().get(outlet.pk)
    return under_way or enqueue("scrape_outlet", outlet_id=outlet.pk)


def run_schedule() -> None:
    now = timezone.now()
    for outlet in outlets_due(now).exclude(pk__in=handlers.scrapes_under_way()):
        _enqueue_unless_recent("scrape_outlet", SCRAPE_PAUSE, outlet_id=outlet.pk, scheduled=True)
    if texts_due(now).exists():
        _enqueue_unless_recent("retry_texts", RETRY_PAUSE)
    for name, kind in KINDS.items():
        if kind.every is not None:
            _enqueue_unless_recent(name, kind.every)


def _enqueue_unless_recent(kind: str, pause: timedelta, **arguments: Any) -> None:
    same = Job.objects.filter(kind=kind, lock=lock_of(kind, arguments))
    now = timezone.now()
    is_recent = Q(finished_at__range=(now - pause, now + CLOCK_SKEW))
    if not same.filter(Q(finished_at=None) | is_recent).exists():
        enqueue(kind, **arguments)
