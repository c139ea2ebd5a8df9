"""What every worker does besides its jobs, so that no single one is indispensable."""

import time
from typing import Any

from django.utils import timezone

from topicsite.jobs import leases, presence
from topicsite.jobs.broker import Channel
from topicsite.jobs.models import Job, Worker
from topicsite.jobs.registry import PERIODIC

REPORT_SECONDS = 20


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


def run_schedule() -> None:
    for enqueue_due in PERIODIC:
        enqueue_due()
